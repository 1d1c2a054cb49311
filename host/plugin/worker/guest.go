package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// guest is one instance of the module, with the host's side of its ABI.
type guest struct {
	server    *server
	module    api.Module
	functions map[string]api.Function
	memory    memory
	arena     arena
	born, now int64
	callState
}

// callState is what lasts for one call.
type callState struct {
	input       []byte
	result      Result
	replaying   bool
	logged      int
	printed     []byte
	httpStatus  int
	httpHeaders string
	fileStatus  int
}

// crash is the panic with which a host function ends a call.
type crash struct {
	text  string
	limit bool
}

func (c *crash) Error() string { return c.text }

func overLimit(format string, args ...any) *crash {
	return &crash{text: "passed its " + fmt.Sprintf(format, args...), limit: true}
}

// start instantiates and initializes the module. The guest is nil if it crashed.
func (s *server) start(ctx context.Context, origin *Origin) (*guest, Result) {
	g := &guest{server: s, functions: map[string]api.Function{}, born: origin.Born, now: origin.Born}
	g.arena.reset()
	s.running, g.memory.data, s.spare = g, s.spare, nil
	var seed [32]byte
	copy(seed[:], origin.Seed)
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").
		WithStdout(g).WithStderr(g).WithRandSource(rand.NewChaCha8(seed)).
		WithWalltime(g.walltime, 1000).WithNanotime(g.nanotime, 1000).WithNanosleep(g.sleep)
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return &g.memory })
	module, err := s.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocator), s.compiled, config)
	if err == nil && module.IsClosed() {
		err = errors.New("it exited")
	}
	if result := g.finish(err); result.Crash != "" {
		return nil, result
	}
	g.module = module
	return g, Result{}
}

func (g *guest) call(ctx context.Context, call *Call) Result {
	function := g.functions[call.Export]
	if function == nil {
		function = g.module.ExportedFunction(call.Export)
		if function == nil || len(function.Definition().ParamTypes()) > 0 || len(function.Definition().ResultTypes()) > 1 {
			return Result{Crash: fmt.Sprintf("does not export a function %s() that returns an i32", call.Export)}
		}
		g.functions[call.Export] = function
	}
	g.server.running = g
	g.arena.reset()
	g.callState = callState{input: call.Input, replaying: call.Origin != nil}
	g.now = max(g.now, call.At)
	var stack [1]uint64
	err := function.CallWithStack(ctx, stack[:])
	if code := api.DecodeI32(stack[0]); err == nil && code != 0 && g.result.Error == "" {
		g.result.Error = fmt.Sprintf("it returned the code %d", code)
	}
	return g.finish(err)
}

// finish returns the result so far, with the cause of err in words.
func (g *guest) finish(err error) Result {
	result := g.result
	printed := strings.TrimSpace(string(g.printed))
	if printed != "" {
		result.Log = append(result.Log, Line{Level: int(slog.LevelInfo), Text: printed})
	}
	if err == nil {
		return result
	}
	cause, known := errors.AsType[*crash](err)
	trap, _, _ := strings.Cut(err.Error(), "\n")
	switch {
	case g.memory.refused:
		cause = overLimit("memory limit of %d MiB", MaxMemory>>20)
	case known:
	case strings.Contains(trap, "stack overflow"):
		cause = overLimit("limit on the depth of calls")
	case result.Error != "": // a kit sets an error before it aborts
		cause = &crash{text: "crashed: " + result.Error}
	default:
		if _, message, found := strings.Cut(printed, "panic: "); found {
			trap, _, _ = strings.Cut("panic: "+message, "\n")
		}
		cause = &crash{text: "crashed: " + trap}
	}
	return Result{Crash: cause.text, MustExit: cause.limit, Log: result.Log}
}

func (g *guest) output(offset, length uint64) []byte {
	if length > MaxOutput {
		panic(overLimit("output limit of %d MiB", MaxOutput>>20))
	}
	return g.arena.at(offset, length)
}

func (g *guest) ask(op Op, request, body uint64) *Answer {
	if g.module == nil {
		panic(&crash{text: fmt.Sprintf("called %s while starting, when it has no access", op)})
	}
	if g.arena.length(request)+g.arena.length(body) > MaxMessage {
		panic(overLimit("limit of %d MiB for one %s", MaxMessage>>20, op))
	}
	answer := g.server.ask(&Ask{Op: op, Request: string(g.arena.get(request)), Body: g.arena.get(body)})
	if answer.Fault != "" {
		panic(&crash{text: answer.Fault})
	}
	g.arena.free(body)
	g.arena.free(request)
	g.now = max(g.now, answer.At)
	return answer
}

func (g *guest) log(level slog.Level, text []byte) {
	const lineCost = 32 // so that empty lines run out too
	g.spendLog(len(text) + lineCost)
	g.result.Log = append(g.result.Log, Line{Level: int(level), Text: string(text)})
}

// Write takes the guest's standard output and error.
func (g *guest) Write(text []byte) (int, error) {
	g.spendLog(len(text))
	g.printed = append(g.printed, text...)
	return len(text), nil
}

func (g *guest) spendLog(size int) {
	if g.logged += size; g.logged > MaxLog {
		panic(overLimit("log limit of %d KiB", MaxLog>>10))
	}
}

func (g *guest) walltime() (seconds int64, nanoseconds int32) {
	g.now += int64(time.Microsecond)
	return g.now / 1e9, int32(g.now % 1e9)
}

func (g *guest) nanotime() int64 {
	g.now += int64(time.Microsecond)
	return g.now - g.born
}

func (g *guest) sleep(nanoseconds int64) {
	if !g.replaying {
		time.Sleep(time.Duration(nanoseconds))
	}
	g.now += max(nanoseconds, 0)
}

// memory is a guest's linear memory. Unlike wazero's own limit, it remembers
// having refused to grow, so that the crash that follows can be explained.
type memory struct {
	data    []byte
	refused bool
}

func (m *memory) Reallocate(size uint64) []byte {
	if size > MaxMemory {
		m.refused = true
		return nil
	}
	if size > uint64(cap(m.data)) {
		m.data = append(make([]byte, 0, min(2*size, MaxMemory)), m.data...)
	}
	old := len(m.data)
	m.data = m.data[:size]
	clear(m.data[old:]) // an earlier instance may have used it
	return m.data
}

func (m *memory) Free() {}
