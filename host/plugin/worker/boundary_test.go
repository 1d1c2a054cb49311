package worker

import (
	"bytes"
	"slices"
	"testing"
)

// FuzzBound checks that bounding a module twice changes nothing more.
func FuzzBound(f *testing.F) {
	f.Add([]byte(wasmHeader + "\x04\x04\x01\x70\x00\x05" + "\x0a\x01\x00"))
	f.Add([]byte(wasmHeader + "\x04\x09\x01\x70\x01\x00\xff\xff\xff\xff\x0f" + "\x0a\x01\x00"))
	f.Add([]byte(wasmHeader + "\x04\x05\xff\xff\xff\xff\x0f"))
	f.Fuzz(func(t *testing.T, module []byte) {
		if once, err := Bound(module); err == nil {
			if twice, err := Bound(once); err != nil || !bytes.Equal(once, twice) {
				t.Errorf("%x became %x, then %x, %v", module, once, twice, err)
			}
		}
	})
}

// FuzzHostFunctions calls the imports in any order with any arguments, as a
// guest can. Each must return or crash the call, and the arena stay sound.
func FuzzHostFunctions(f *testing.F) {
	functions := slices.Concat(extismFunctions, userFunctions)
	for i := range functions {
		f.Add([]byte{0, 20, 0, 0, 3, 0, byte(i), 8, 32, byte(i), 255, 254, 1, 8, 0, 1, 8, 0})
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		g := &guest{callState: callState{input: []byte("some input")}}
		g.arena.reset()
		for ; len(script) >= 3; script = script[3:] {
			// Bytes from 128 up stand for the largest numbers.
			attempt(g, functions[int(script[0])%len(functions)], uint64(int8(script[1])), uint64(int8(script[2])))
			end, size := uint64(wordSize), uint64(0)
			for _, b := range g.arena.blocks {
				if end = max(end, b.address); b.address < end || b.address >= g.arena.next {
					t.Fatalf("the blocks %v overlap or leave the arena", g.arena.blocks)
				}
				if end += uint64(cap(b.data)); b.data != nil {
					size += uint64(cap(b.data)) + blockCost
				}
			}
			if size != g.arena.size {
				t.Fatalf("the blocks take %d bytes, and %d are counted", size, g.arena.size)
			}
		}
	})
}

func attempt(g *guest, f hostFunction, stack ...uint64) {
	defer func() {
		if cause := recover(); cause != nil {
			if _, expected := cause.(*crash); !expected {
				panic(cause)
			}
		}
	}()
	f.run(g, stack)
}
