package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// argument, alone on the command line, makes the program a worker.
const argument = "plugin-worker"

// sharedGrowth is how far the shared instance's memory may grow before the
// instance is replaced, which bounds the memory of a plugin that leaks.
const sharedGrowth = 32 << 20

// server is the worker's side of the pipes. It has one goroutine.
type server struct {
	in       *gob.Decoder
	out      *gob.Encoder
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	// running is the guest that host functions serve.
	running     *guest
	shared      *guest
	sharedLimit int
	fresh       *guest
	// spare is a discarded guest's memory, which is faster to reuse than to map.
	spare []byte
}

// RunIfAsked serves the host and exits, if this process was started as a worker.
func RunIfAsked() {
	if len(os.Args) != 2 || os.Args[1] != argument {
		return
	}
	// These reach the whole process group, while the host lets calls finish.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	limitSelf()
	s := &server{in: gob.NewDecoder(os.Stdin), out: gob.NewEncoder(os.Stdout)}
	for {
		s.send(response{Result: s.handle(context.Background(), s.receive())})
	}
}

func (s *server) receive() (r request) {
	if s.in.Decode(&r) != nil {
		os.Exit(0) // the host has gone
	}
	return r
}

func (s *server) send(r response) {
	if s.out.Encode(&r) != nil {
		os.Exit(0)
	}
}

func (s *server) ask(ask *Ask) *Answer {
	s.send(response{Ask: ask})
	return s.receive().Answer
}

func (s *server) handle(ctx context.Context, r request) (result Result) {
	if !diesWithHost {
		limit := compileTime
		if r.Call != nil {
			limit = r.Call.Limit + StartTime
		}
		defer time.AfterFunc(limit, func() { os.Exit(1) }).Stop()
	}
	switch {
	case r.Load != nil:
		if err := s.load(ctx, r.Load); err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			result.Crash = "is not a usable module: " + reason
		}
	case r.Prepare != nil:
		s.discard(ctx, &s.fresh)
		s.fresh, result = s.start(ctx, r.Prepare)
	case r.Call.Fresh:
		result = s.fresh.call(ctx, r.Call)
		s.discard(ctx, &s.fresh)
	default:
		result = s.callShared(ctx, r.Call)
	}
	return result
}

func (s *server) callShared(ctx context.Context, call *Call) (result Result) {
	if s.shared == nil {
		if s.shared, result = s.start(ctx, newOrigin()); s.shared == nil {
			return result
		}
		s.sharedLimit = len(s.shared.memory.data) + sharedGrowth
	}
	result = s.shared.call(ctx, call)
	if result.Crash != "" || s.shared.memory.refused || len(s.shared.memory.data) > s.sharedLimit {
		s.discard(ctx, &s.shared)
	}
	return result
}

func (s *server) discard(ctx context.Context, g **guest) {
	if *g != nil {
		_ = (*g).module.Close(ctx) // it has no files to fail on
		if data := (*g).memory.data; cap(data) <= sharedGrowth {
			s.spare = data[:0]
		}
		*g = nil
	}
}

func (s *server) load(ctx context.Context, l *load) error {
	err := s.compile(ctx, l.Module, l.CacheDir)
	if err != nil && l.CacheDir != "" {
		// A damaged or unwritable cache must not stop a sound module.
		_ = os.RemoveAll(l.CacheDir)
		err = s.compile(ctx, l.Module, "")
	}
	if err != nil {
		return err
	}
	memory := s.compiled.ExportedMemories()["memory"]
	if memory == nil {
		return errors.New(`it does not export its "memory"`)
	}
	if uint64(memory.Min())<<16 > MaxMemory {
		return fmt.Errorf("it starts with more than the memory limit of %d MiB", MaxMemory>>20)
	}
	_, err = wasi_snapshot_preview1.Instantiate(ctx, s.runtime)
	return errors.Join(err,
		s.provide(ctx, s.runtime, "extism:host/env", extismFunctions),
		s.provide(ctx, s.runtime, "extism:host/user", userFunctions))
}

func (s *server) compile(ctx context.Context, module []byte, cacheDir string) (err error) {
	config := wazero.NewRuntimeConfig().WithDebugInfoEnabled(false)
	if cacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
		if err != nil {
			return err
		}
		config = config.WithCompilationCache(cache)
	}
	s.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	s.compiled, err = s.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), module)
	return err
}
