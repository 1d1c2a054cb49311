package worker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	wasmHeader   = "\x00asm\x01\x00\x00\x00"
	tableSection = 4
	codeSection  = 10
)

var (
	errIncomplete = errors.New("the file is incomplete: it ends before its WebAssembly module does")
	errTables     = fmt.Errorf("its tables are malformed, or over the limit of %d entries", maxTable)
)

// Bound checks that module is a whole WebAssembly file, and returns it with a
// maximum on each table. The memory limit does not cover tables, and compilers
// commonly leave them unbounded.
func Bound(module []byte) ([]byte, error) {
	rest, ok := bytes.CutPrefix(module, []byte(wasmHeader))
	if !ok {
		if bytes.HasPrefix([]byte(wasmHeader), module) {
			return nil, errIncomplete
		}
		return nil, errors.New("the file is not a WebAssembly module")
	}
	bounded := append(make([]byte, 0, len(module)+16), wasmHeader...)
	hasCode := false
	for len(rest) > 0 {
		id := rest[0]
		size, width := binary.Uvarint(rest[1:])
		if width <= 0 || size > uint64(len(rest)-1-width) {
			return nil, errIncomplete
		}
		body := rest[1+width:][:size]
		rest = rest[1+width+len(body):]
		switch id {
		case codeSection:
			hasCode = true
		case tableSection:
			var err error
			if body, err = boundTables(body); err != nil {
				return nil, err
			}
		}
		bounded = append(binary.AppendUvarint(append(bounded, id), uint64(len(body))), body...)
	}
	if !hasCode {
		return nil, errIncomplete
	}
	return bounded, nil
}

func boundTables(section []byte) ([]byte, error) {
	in := bytes.NewReader(section)
	var failure error
	next := func() uint64 {
		value, err := binary.ReadUvarint(in)
		failure = errors.Join(failure, err)
		return value
	}
	count := next()
	out := binary.AppendUvarint(nil, count)
	for range count {
		kind, hasMax, least := next(), next(), next()
		most := maxTable / count
		if hasMax == 1 {
			most = min(most, next())
		}
		const funcref, externref = 0x70, 0x6f
		if failure != nil || !slices.Contains([]uint64{funcref, externref}, kind) || hasMax > 1 || least > most {
			return nil, errTables
		}
		out = binary.AppendUvarint(binary.AppendUvarint(append(out, byte(kind), 1), least), most)
	}
	if failure != nil || in.Len() > 0 {
		return nil, errTables
	}
	return out, nil
}
