package protocol

import (
	"bytes"
	"sync"
	"unicode/utf8"

	"github.com/ancientos/ancient/wasm/wire"
)

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// Append appends frame as MessagePack, or else as JSON.
func Append(b []byte, frame Frame, binary bool) []byte {
	if binary {
		return frame.AppendWire(b)
	}
	packed := scratch.Get().(*[]byte)
	defer scratch.Put(packed)
	*packed = frame.AppendWire((*packed)[:0])
	start := len(b)
	b = wire.AppendJSON(b, string(*packed))
	// A browser drops the connection at a text frame that is not UTF-8.
	if !utf8.Valid(b[start:]) {
		b = append(b[:start], bytes.ToValidUTF8(b[start:], []byte("\uFFFD"))...)
	}
	return b
}
