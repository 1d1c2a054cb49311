package protocol

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/ancientos/ancient/wasm/wire"
)

// parseBinary scans first: the decoder alone would allocate any length that a
// message claims, and recurse to any depth.
func parseBinary(message string) (any, error) {
	if err := wire.Scan(message); err != nil {
		return nil, fmt.Errorf("not acceptable MessagePack: %w", err)
	}
	decoder := msgpack.GetDecoder()
	defer msgpack.PutDecoder(decoder)
	decoder.Reset(strings.NewReader(message))
	decoder.UseLooseInterfaceDecoding(true)
	return decoder.DecodeInterfaceLoose()
}

// peekBinary returns a string of the outermost map, reading no further than it.
func peekBinary(message, key string) string {
	r := wire.NewReader(message)
	for range r.Map() {
		if r.String() != key {
			r.Skip()
		} else if value := r.String(); utf8.ValidString(value) {
			return value
		}
	}
	return ""
}
