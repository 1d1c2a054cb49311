package main

import (
	"bytes"
	"slices"
	"testing"
)

func TestOnlyForwardJumpsBecomeDirect(t *testing.T) {
	const void, equalsZero = 0x40, 0x45
	dispatch := []byte{0, opLoop, void, opBlock, void, opBlock, void, opBlock, void, opLocalGet, 0}
	table := []byte{opBrTable, 2, 0, 1, 2, opEnd}
	// The first target jumps to the third if local 1 is set, and the second jumps back to itself.
	forward := []byte{opLocalGet, 1, opIf, void, opConst, 2, opLocalSet, 0, opBr, 3, opEnd, opEnd}
	rest := []byte{opConst, 1, opLocalSet, 0, opBr, 1, opEnd, opEnd, opEnd}
	section := func(parts ...[]byte) []byte {
		body := slices.Concat(parts...)
		return append([]byte{1, byte(len(body))}, body...)
	}

	got, err := shortenJumps(reader{bytes.NewBuffer(section(dispatch, table, forward, rest))})
	want := section(dispatch, []byte{equalsZero, opBrIf, 0, opLocalGet, 0}, table, []byte{opLocalGet, 1, opBrIf, 1, opEnd}, rest)
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("got % x, %v\nwant % x", got, err, want)
	}
	if _, err := shortenJumps(reader{bytes.NewBuffer(section([]byte{0, 0xfd, 0, opEnd}))}); err == nil {
		t.Error("an unknown instruction was let through")
	}
}
