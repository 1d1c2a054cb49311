// Compact rewrites a WebAssembly module in place, with direct jumps and its data as one
// segment. Go's linker leaves out runs of zeros by writing tens of thousands of segments,
// whose headers compress worse than the zeros would.
package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"log"
	"os"
)

const (
	headerSize  = 8
	dataSection = 11
	// An active segment's offset is the expression: i32.const N, end.
	opConst, opEnd = 0x41, 0x0b
)

func main() {
	log.SetFlags(0)
	module, err := os.ReadFile(os.Args[1])
	if err == nil {
		module, err = compact(module)
	}
	if err == nil {
		err = os.WriteFile(os.Args[1], module, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// reader reads the linker's own output, and panics if that is cut short.
type reader struct{ *bytes.Buffer }

// number reads a LEB128 number. One that is signed and not negative reads alike.
func (r reader) number() int {
	n, err := binary.ReadUvarint(r)
	if err != nil {
		panic(err)
	}
	return int(n)
}

func compact(module []byte) (out []byte, err error) {
	r := reader{bytes.NewBuffer(module)}
	out = append(out, r.Next(headerSize)...)
	for r.Len() > 0 && err == nil {
		id := r.Next(1)[0]
		section := r.Next(r.number())
		switch id {
		case codeSection:
			section, err = shortenJumps(reader{bytes.NewBuffer(section)})
		case dataSection:
			section, err = mergeSegments(reader{bytes.NewBuffer(section)})
		}
		out = append(binary.AppendUvarint(append(out, id), uint64(len(section))), section...)
	}
	return out, err
}

// mergeSegments returns a data section of one segment, at address zero.
func mergeSegments(r reader) ([]byte, error) {
	var memory []byte
	for range r.number() {
		prefix, offset, end := r.Next(2), r.number(), r.Next(1)
		if !bytes.Equal(prefix, []byte{0, opConst}) || end[0] != opEnd {
			return nil, errors.New("a data segment is not active at a constant offset")
		}
		data := r.Next(r.number())
		memory = append(memory, make([]byte, max(0, offset+len(data)-len(memory)))...)
		copy(memory[offset:], data)
	}
	return append(binary.AppendUvarint([]byte{1, 0, opConst, 0, opEnd}, uint64(len(memory))), memory...), nil
}
