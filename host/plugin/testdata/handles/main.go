//go:build wasip1

// Handles is a plugin with no kit, which goes on using handles after the host
// has freed them, as some kits do.
package main

import "strings"

const manifest = `{"ancient": 1, "store": true, "capabilities": [{"name": "handles",
	"params": {"type": "object", "properties": {"do": {"type": "string"}}}}]}`

//go:wasmexport describe
func describe() int32 { return answer(manifest) }

//go:wasmexport execute
func execute() int32 {
	varSet(put("key"), put("kept"))
	key := put("key")
	reply := varGet(key)
	switch input := read(inputOffset()); {
	case strings.Contains(input, "free the request"):
		free(key)
	case strings.Contains(input, "free twice"):
		first := put("first")
		free(first)
		reply = put("second")
		free(first)
	case strings.Contains(input, "store a freed block"):
		value := put("lost")
		free(value)
		varSet(put("key"), value)
	}
	return answer("got " + read(reply))
}

func answer(text string) int32 {
	outputSet(put(text), uint64(len(text)))
	return 0
}

func put(text string) uint64 {
	handle := alloc(uint64(len(text)))
	for i := range len(text) {
		storeByte(handle+uint64(i), uint32(text[i]))
	}
	return handle
}

func read(handle uint64) string {
	data := make([]byte, length(handle))
	for i := range data {
		data[i] = byte(loadByte(handle + uint64(i)))
	}
	return string(data)
}

//go:wasmimport extism:host/env alloc
func alloc(length uint64) uint64

//go:wasmimport extism:host/env free
func free(handle uint64)

//go:wasmimport extism:host/env length
func length(handle uint64) uint64

//go:wasmimport extism:host/env load_u8
func loadByte(address uint64) uint32

//go:wasmimport extism:host/env store_u8
func storeByte(address uint64, value uint32)

//go:wasmimport extism:host/env input_offset
func inputOffset() uint64

//go:wasmimport extism:host/env output_set
func outputSet(address, length uint64)

//go:wasmimport extism:host/env var_get
func varGet(key uint64) uint64

//go:wasmimport extism:host/env var_set
func varSet(key, value uint64)

func main() {}
