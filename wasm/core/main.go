//go:build wasip1

// Core is the WASM module: the router and the Oracle behind five exports.
//
// A caller writes an argument to the memory that input returns, and calls one
// of the others. A result is a pointer in the high 32 bits and a length in the
// low 32, and lasts until the next call.
package main

import (
	"unsafe"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
	"github.com/ancientos/ancient/wasm/route"
	"github.com/ancientos/ancient/wasm/wire"
)

// The flags of route and help.
const (
	asJSON = 1 << iota
	explain
	// withContext makes the argument two MessagePack values: a card.Context, then the text.
	withContext
)

var (
	argument, result, resultJSON []byte
	router                       *route.Router
	// These are reused, so that a route allocates little.
	given, noContext card.Context
	routed           card.Route
)

func main() {}

// Linters do not know that an export is a use.
var _, _, _, _, _ = input, configure, routeText, help, report

//go:wasmexport input
func input(size uint32) uint32 {
	if int(size) >= cap(argument) {
		argument = make([]byte, max(size+1, 4096))
	}
	argument = argument[:size]
	return address(argument)
}

// configure takes a card.Vocabulary.
//
//go:wasmexport configure
func configure() {
	var vocabulary card.Vocabulary
	r := wire.NewReader(string(argument)) // a copy, since the router keeps it
	vocabulary.ReadWire(&r)
	router = route.New(vocabulary)
}

// routeText takes text and returns a card.Route.
//
//go:wasmexport route
func routeText(flags uint32) uint64 {
	found, _ := classify(flags)
	return output(found.AppendWire(result[:0]), flags)
}

// help takes text and returns the card.Reply that needs no state, or nothing.
//
//go:wasmexport help
func help(flags uint32) uint64 {
	found, text := classify(flags)
	if found.Intent != card.LichSyntaxHelp && found.Intent != card.ConversationalAssent {
		return 0
	}
	return output(oracle.Help(*found, text).AppendWire(result[:0]), flags)
}

// report takes an oracle.Inquiry and returns an oracle.Answer.
//
//go:wasmexport report
func report() uint64 {
	var inquiry oracle.Inquiry
	r := wire.NewReader(view(argument))
	inquiry.ReadWire(&r)
	answer := oracle.Report(&inquiry)
	return output(answer.AppendWire(result[:0]), 0)
}

func classify(flags uint32) (found *card.Route, text string) {
	if router == nil {
		router = route.New(card.Vocabulary{})
	}
	text, context := view(argument), &noContext
	if flags&withContext != 0 {
		context, given = &given, card.Context{}
		r := wire.NewReader(text)
		context.ReadWire(&r)
		text = r.String()
	}
	if routed = (card.Route{}); flags&explain != 0 {
		routed = router.Explain(text, context)
	} else {
		router.ReadInto(&routed, text, context)
	}
	return &routed, text
}

func output(encoded []byte, flags uint32) uint64 {
	result = encoded
	if flags&asJSON != 0 {
		resultJSON = wire.AppendJSON(resultJSON[:0], view(result))
		encoded = resultJSON
	}
	return uint64(address(encoded))<<32 | uint64(len(encoded))
}

// view reads b as a string without copying it, for the length of one call.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func address(b []byte) uint32 { return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }
