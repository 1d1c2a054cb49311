// Package plugintest makes plugin modules for tests.
package plugintest

import (
	"encoding/binary"
	"slices"
	"sync"
	"testing"

	"github.com/ancientos/ancient/host/plugin"
)

var built sync.Map

// Build compiles the Go plugin in dir, once for each test binary.
func Build(t testing.TB, dir string) []byte {
	t.Helper()
	once, _ := built.LoadOrStore(dir, sync.OnceValues(func() ([]byte, error) {
		return plugin.BuildModule(t.Context(), dir)
	}))
	module, err := once.(func() ([]byte, error))()
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// Variant returns a module that behaves the same and has another hash.
func Variant(module []byte, mark string) []byte {
	return slices.Concat(module, section(0, name("variant"), []byte(mark)))
}

// Bodies for Tiny, as WebAssembly instructions that leave nothing on the stack.
var (
	Spin = []byte{0x03, 0x40, 0x0c, 0x00, 0x0b} // loop br 0 end
	// Recurse calls the function that it is the body of, if that is _initialize.
	Recurse = []byte{0x10, 0x03}
	// GrowTable asks for 2^28 entries, and traps if it gets them.
	GrowTable = []byte{0xd0, 0x70, 0x41, 0x80, 0x80, 0x80, 0x80, 0x01, 0xfc, 0x0f, 0x00, 0x41, 0x7f, 0x47, 0x04, 0x40, 0x00, 0x0b}
)

// Tiny assembles a plugin that compiles in no time. It starts by running
// initialize, describes itself with manifest, and answers execute with output.
func Tiny(manifest, output string, initialize []byte) []byte {
	const i32, i64, function, memory = 0x7f, 0x7e, 0, 2
	imported := func(field string, signature byte) []byte {
		return slices.Concat(name("extism:host/env"), name(field), []byte{function, signature})
	}
	exported := func(field string, kind, index byte) []byte { return append(name(field), kind, index) }
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(1, vector([]byte{0x60, 1, i64, 1, i64}, []byte{0x60, 2, i64, i32, 0}, []byte{0x60, 2, i64, i64, 0}, []byte{0x60, 0, 0})),
		section(2, vector(imported("alloc", 0), imported("store_u8", 1), imported("output_set", 2))),
		section(3, vector([]byte{3}, []byte{3}, []byte{3})),
		section(4, vector([]byte{0x70, 0, 1})),
		section(5, vector([]byte{0, 1})),
		section(7, vector(exported("memory", memory, 0),
			exported("_initialize", function, 3), exported("describe", function, 4), exported("execute", function, 5))),
		section(10, vector(body(initialize), body(answer(manifest)), body(answer(output)))))
}

// answer makes text the output, keeping its handle in the one local.
func answer(text string) []byte {
	const call, localGet, localSet, i32Const, i64Const, i64Add = 0x10, 0x20, 0x21, 0x41, 0x42, 0x7c
	constant := func(op byte, n int) []byte { return []byte{op, byte(n) | 0x80, byte(n>>7) | 0x80, byte(n >> 14)} }
	code := append(constant(i64Const, len(text)), call, 0, localSet, 0)
	for i, c := range []byte(text) {
		code = append(code, slices.Concat([]byte{localGet, 0}, constant(i64Const, i), []byte{i64Add}, constant(i32Const, int(c)), []byte{call, 1})...)
	}
	return slices.Concat(code, []byte{localGet, 0}, constant(i64Const, len(text)), []byte{call, 2})
}

func body(code []byte) []byte { return sized([]byte{1, 1, 0x7e}, code, []byte{0x0b}) }

func section(id byte, parts ...[]byte) []byte { return append([]byte{id}, sized(parts...)...) }

func name(text string) []byte { return sized([]byte(text)) }

func sized(parts ...[]byte) []byte {
	whole := slices.Concat(parts...)
	return append(binary.AppendUvarint(nil, uint64(len(whole))), whole...)
}

func vector(items ...[]byte) []byte {
	return append([]byte{byte(len(items))}, slices.Concat(items...)...)
}
