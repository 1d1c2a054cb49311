// Package sandbox runs the core module in wazero. The module is given no
// files, network, environment, real clock or real randomness, so the code that
// reads a question has nothing to act with.
package sandbox

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
	"github.com/ancientos/ancient/wasm/wire"
)

// Module is the core, as `make core` built it.
//
//go:embed core.wasm
var Module []byte

const (
	memoryPages  = 4096 // of 64 KiB
	maxInstances = 4

	// Report remembers this many answers to inquiries up to this size.
	rememberedAnswers = 128
	rememberedSize    = 16 << 10
)

// Core is a pool of instances of one module. It is safe for concurrent use.
type Core struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule

	idle       chan *instance
	room       chan struct{} // a token for each instance that may yet be made
	closed     chan struct{}
	vocabulary atomic.Pointer[[]byte]
	answers    *lru.Cache[string, *oracle.Answer]
}

// Open compiles the core, keeping the machine code in cacheDir unless that is empty.
func Open(ctx context.Context, cacheDir string) (*Core, error) { return Load(ctx, Module, cacheDir) }

// Load is Open for any release's core, such as one that evidence names.
func Load(ctx context.Context, module []byte, cacheDir string) (*Core, error) {
	// There is no deadline, which would make each call several times dearer: the
	// core takes bounded input and runs in linear time.
	config := wazero.NewRuntimeConfig().WithMemoryLimitPages(memoryPages).WithDebugInfoEnabled(false)
	if cacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
		if err != nil {
			return nil, fmt.Errorf("open the code cache: %w", err)
		}
		config = config.WithCompilationCache(cache)
	}
	size := min(runtime.GOMAXPROCS(0), maxInstances)
	c := &Core{
		runtime: wazero.NewRuntimeWithConfig(ctx, config),
		idle:    make(chan *instance, size),
		room:    make(chan struct{}, size),
		closed:  make(chan struct{}),
	}
	for range size {
		c.room <- struct{}{}
	}
	c.answers, _ = lru.New[string, *oracle.Answer](rememberedAnswers) // the size is positive
	c.SetVocabulary(card.Vocabulary{})
	_, err := wasi_snapshot_preview1.Instantiate(ctx, c.runtime)
	if err == nil {
		c.compiled, err = c.runtime.CompileModule(ctx, module)
	}
	if err == nil {
		_, err = c.Route("") // so that the first caller finds an instance
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("load the core: %w", err), c.Close())
	}
	return c, nil
}

// Close waits for the calls in flight, and frees the instances. Later calls fail.
func (c *Core) Close() error {
	for range cap(c.room) {
		select {
		case <-c.idle:
		case <-c.room:
		}
	}
	close(c.closed)
	return c.runtime.Close(context.Background())
}

// SetVocabulary applies to every call that starts after it returns.
func (c *Core) SetVocabulary(vocabulary card.Vocabulary) {
	encoded := vocabulary.AppendWire(nil)
	c.vocabulary.Store(&encoded)
}

// Route reads a message that has no context.
func (c *Core) Route(text string) (card.Route, error) { return c.route(text, nil, 0) }

// Read reads a message, which may refer to its context.
func (c *Core) Read(text string, context *card.Context) (card.Route, error) {
	return c.route(text, context, 0)
}

// Explain is Read with the trace of how it was decided.
func (c *Core) Explain(text string, context *card.Context) (card.Route, error) {
	return c.route(text, context, flagExplain)
}

func (c *Core) route(argument string, context *card.Context, flags uint64) (route card.Route, err error) {
	// The core of a format 1 record knows no context, and its routes were recorded with none.
	if !context.IsEmpty() {
		argument = string(wire.AppendString(context.AppendWire(make([]byte, 0, 256+len(argument))), argument))
		flags |= flagContext
	}
	result, err := c.call(exportRoute, argument, flags)
	if err != nil {
		return route, err
	}
	r := wire.NewReader(result)
	route.ReadWire(&r)
	return route, r.Err()
}

// Report asks the Oracle. The answer is shared and must not be changed: the
// Oracle is a pure function, so the very same state, to the second, gets the
// answer that it got before.
func (c *Core) Report(inquiry *oracle.Inquiry) (*oracle.Answer, error) {
	argument := string(inquiry.AppendWire(make([]byte, 0, 2048)))
	if answer, ok := c.answers.Get(argument); ok {
		return answer, nil
	}
	result, err := c.call(exportReport, argument, 0)
	if err != nil {
		return nil, err
	}
	answer, r := new(oracle.Answer), wire.NewReader(result)
	if answer.ReadWire(&r); r.Err() != nil {
		return nil, r.Err()
	}
	if len(argument) <= rememberedSize {
		c.answers.Add(argument, answer)
	}
	return answer, nil
}

func (c *Core) call(export int, argument string, flags uint64) (result string, err error) {
	in, err := c.take()
	if err != nil {
		return "", err
	}
	if vocabulary := c.vocabulary.Load(); in.vocabulary != vocabulary && export == exportRoute {
		_, err = in.call(exportConfigure, string(*vocabulary), 0)
		in.vocabulary = vocabulary
	}
	if err == nil {
		result, err = in.call(export, argument, flags)
	}
	if err != nil { // a trapped instance cannot be used again
		c.room <- struct{}{}
		return "", errors.Join(fmt.Errorf("the core failed: %w", err), in.module.Close(context.Background()))
	}
	c.idle <- in
	return result, nil
}

// take prefers an idle instance, so that a quiet host keeps only one.
func (c *Core) take() (*instance, error) {
	select {
	case in := <-c.idle:
		return in, nil
	default:
	}
	select {
	case in := <-c.idle:
		return in, nil
	case <-c.closed:
		return nil, errors.New("the core is closed")
	case <-c.room:
		in, err := instantiate(c.runtime, c.compiled)
		if err != nil {
			c.room <- struct{}{}
		}
		return in, err
	}
}
