// Package wire is the MessagePack that crosses the sandbox boundary and the
// socket. It uses no reflection, which costs ten times as much inside WASM;
// build/codec generates the code that calls it from the struct definitions.
package wire

import "math"

// AppendString appends s, which the caller knows to be valid UTF-8.
func AppendString(b []byte, s string) []byte {
	switch n := len(s); {
	case n < 32:
		b = append(b, 0xa0|byte(n))
	case n <= math.MaxUint8:
		b = append(b, 0xd9, byte(n))
	case n <= math.MaxUint16:
		b = append(b, 0xda, byte(n>>8), byte(n))
	default:
		b = append32(append(b, 0xdb), uint32(n))
	}
	return append(b, s...)
}

// AppendInt appends n. Up to 32 bits are used where they suffice, because
// JavaScript decoders give a BigInt for the 64-bit form.
func AppendInt(b []byte, n int64) []byte {
	switch {
	case n >= -32 && n < 128:
		return append(b, byte(n))
	case n >= math.MinInt32 && n <= math.MaxInt32:
		return append32(append(b, 0xd2), uint32(n))
	default:
		return append32(append32(append(b, 0xd3), uint32(n>>32)), uint32(n))
	}
}

// AppendBool appends v.
func AppendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 0xc3)
	}
	return append(b, 0xc2)
}

// AppendArray appends the header of an array of n elements.
func AppendArray(b []byte, n int) []byte {
	switch {
	case n < 16:
		return append(b, 0x90|byte(n))
	case n <= math.MaxUint16:
		return append(b, 0xdc, byte(n>>8), byte(n))
	default:
		return append32(append(b, 0xdd), uint32(n))
	}
}

// append32 stands in for encoding/binary, which would link reflect into the core.
func append32(b []byte, n uint32) []byte {
	return append(b, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
}
