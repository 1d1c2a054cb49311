package worker

import (
	"bytes"
	"context"
	"encoding/binary"
	"log/slog"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// hostFunction is one import. In its signature, I is an i64 and i is an i32;
// the results follow the colon. Arguments and results share the stack s.
type hostFunction struct {
	name, signature string
	run             func(g *guest, s []uint64)
}

// extismFunctions is Extism's guest ABI.
var extismFunctions = []hostFunction{
	{"alloc", "I:I", func(g *guest, s []uint64) { s[0] = g.arena.alloc(s[0]) }},
	{"free", "I:", func(g *guest, s []uint64) { g.arena.free(s[0]) }},
	{"length", "I:I", func(g *guest, s []uint64) { s[0] = g.arena.length(s[0]) }},
	{"length_unsafe", "I:I", func(g *guest, s []uint64) { s[0] = g.arena.length(s[0]) }},
	{"memory_bytes", ":I", func(g *guest, s []uint64) { s[0] = g.arena.size }},
	{"reset", ":", func(g *guest, _ []uint64) { g.arena.reset() }},
	{"load_u8", "I:i", func(g *guest, s []uint64) { s[0] = uint64(g.arena.at(s[0], 1)[0]) }},
	{"load_u64", "I:I", func(g *guest, s []uint64) { s[0] = binary.LittleEndian.Uint64(g.arena.at(s[0], 8)) }},
	{"store_u8", "Ii:", func(g *guest, s []uint64) { g.arena.at(s[0], 1)[0] = byte(s[1]) }},
	{"store_u64", "II:", func(g *guest, s []uint64) { binary.LittleEndian.PutUint64(g.arena.at(s[0], 8), s[1]) }},

	{"input_length", ":I", func(g *guest, s []uint64) { s[0] = uint64(len(g.input)) }},
	{"input_offset", ":I", func(g *guest, s []uint64) { s[0] = g.arena.put(g.input) }},
	{"input_load_u8", "I:i", func(g *guest, s []uint64) { s[0] = uint64(within(g.input, s[0], 1)[0]) }},
	{"input_load_u64", "I:I", func(g *guest, s []uint64) { s[0] = binary.LittleEndian.Uint64(within(g.input, s[0], 8)) }},
	{"input_set", "II:", func(g *guest, s []uint64) { g.input = bytes.Clone(g.arena.at(s[0], s[1])) }},
	{"output_set", "II:", func(g *guest, s []uint64) { g.result.Output = bytes.Clone(g.output(s[0], s[1])) }},
	{"output_length", ":I", func(g *guest, s []uint64) { s[0] = uint64(len(g.result.Output)) }},
	{"output_offset", ":I", func(g *guest, s []uint64) { s[0] = g.arena.put(g.result.Output) }},
	{"error_set", "I:", func(g *guest, s []uint64) { g.result.Error = string(g.output(s[0], uint64(len(g.arena.get(s[0]))))) }},
	{"error_get", ":I", func(g *guest, s []uint64) { s[0] = g.arena.put([]byte(g.result.Error)) }},

	{"config_get", "I:I", func(g *guest, s []uint64) { s[0] = g.arena.put(g.ask(OpConfig, s[0], 0).Data) }},
	{"var_get", "I:I", func(g *guest, s []uint64) { s[0] = g.arena.put(g.ask(OpVarGet, s[0], 0).Data) }},
	{"var_set", "II:", func(g *guest, s []uint64) { g.ask(OpVarSet, s[0], s[1]) }},
	{"http_request", "II:I", func(g *guest, s []uint64) {
		answer := g.ask(OpHTTP, s[0], s[1])
		g.httpStatus, g.httpHeaders, s[0] = answer.Status, answer.Headers, g.arena.put(answer.Data)
	}},
	{"http_status_code", ":i", func(g *guest, s []uint64) { s[0] = uint64(g.httpStatus) }},
	{"http_headers", ":I", func(g *guest, s []uint64) { s[0] = g.arena.put([]byte(g.httpHeaders)) }},

	{"get_log_level", ":i", func(_ *guest, s []uint64) { s[0] = extismDebugLevel }},
	{"log_trace", "I:", logAt(slog.LevelDebug)},
	{"log_debug", "I:", logAt(slog.LevelDebug)},
	{"log_info", "I:", logAt(slog.LevelInfo)},
	{"log_warn", "I:", logAt(slog.LevelWarn)},
	{"log_error", "I:", logAt(slog.LevelError)},
}

// userFunctions are Ancient's additions, for folders.
var userFunctions = []hostFunction{
	{"file_request", "II:I", func(g *guest, s []uint64) {
		answer := g.ask(OpFile, s[0], s[1])
		g.fileStatus, s[0] = answer.Status, g.arena.put(answer.Data)
	}},
	{"file_status", ":I", func(g *guest, s []uint64) { s[0] = uint64(g.fileStatus) }},
}

const extismDebugLevel = 1

func logAt(level slog.Level) func(*guest, []uint64) {
	return func(g *guest, s []uint64) { g.log(level, g.arena.get(s[0])) }
}

// provide makes functions importable from the named module.
func (s *server) provide(ctx context.Context, runtime wazero.Runtime, module string, functions []hostFunction) error {
	builder := runtime.NewHostModuleBuilder(module)
	for _, f := range functions {
		params, results, _ := strings.Cut(f.signature, ":")
		run := api.GoFunc(func(_ context.Context, stack []uint64) { f.run(s.running, stack) })
		builder.NewFunctionBuilder().WithGoFunction(run, valueTypes(params), valueTypes(results)).Export(f.name)
	}
	_, err := builder.Instantiate(ctx)
	return err
}

func valueTypes(letters string) (types []api.ValueType) {
	for _, letter := range letters {
		if letter == 'I' {
			types = append(types, api.ValueTypeI64)
		} else {
			types = append(types, api.ValueTypeI32)
		}
	}
	return types
}
