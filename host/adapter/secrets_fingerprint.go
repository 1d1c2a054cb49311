package adapter

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
)

// Fingerprint recognises one spelling of a secret without holding it, so that a
// value stays redacted after a restart and is never written to disk.
type Fingerprint struct {
	Name   string `json:"name"`
	Length int    `json:"length"`
	// Start is a short hash of the first bytes. It says where Digest is worth checking.
	Start  uint16 `json:"start"`
	Digest []byte `json:"digest"`
}

// maxFingerprints bounds those of one secret. A value has one for each distinct spelling.
const maxFingerprints = 4 * maxValues

// fingerprints returns none for a short value, which its digest would give away.
func fingerprints(name, value string) (prints []Fingerprint) {
	if len(value) < distinctive {
		return nil
	}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(spellings(value)))) {
		prints = append(prints, Fingerprint{name, len(text), startHash(text), digestOf(text)})
	}
	return prints
}

// startHash hashes the first eight bytes of text to 16 bits.
func startHash(text string) uint16 {
	return uint16(binary.LittleEndian.Uint64([]byte(text[:8])) * 0x9e3779b97f4a7c15 >> 48)
}

func digestOf(text string) []byte {
	sum := sha256.Sum256([]byte("ancient secret\n" + text))
	return sum[:]
}

// fingerprintIndex finds fingerprints in a text, in one pass. A nil one finds none.
type fingerprintIndex struct {
	hasStart [1 << 16]bool
	byStart  map[uint16][]Fingerprint // longest first
}

func indexFingerprints(prints []Fingerprint) *fingerprintIndex {
	if len(prints) == 0 {
		return nil
	}
	x := &fingerprintIndex{byStart: map[uint16][]Fingerprint{}}
	for _, f := range slices.SortedFunc(slices.Values(prints), func(a, b Fingerprint) int { return b.Length - a.Length }) {
		x.hasStart[f.Start], x.byStart[f.Start] = true, append(x.byStart[f.Start], f)
	}
	return x
}

func (x *fingerprintIndex) replace(text string) string {
	if x == nil {
		return text
	}
	var clean strings.Builder
	copied := 0
	for i := 0; i+distinctive <= len(text); i++ {
		if !x.hasStart[startHash(text[i:])] {
			continue
		}
		if f, found := x.match(text[i:]); found {
			clean.WriteString(text[copied:i] + marker(f.Name))
			copied = i + f.Length
			i = copied - 1
		}
	}
	if copied == 0 {
		return text
	}
	return clean.String() + text[copied:]
}

// match returns the longest fingerprint with which text begins.
func (x *fingerprintIndex) match(text string) (Fingerprint, bool) {
	var digest []byte
	hashed := 0
	for _, f := range x.byStart[startHash(text)] {
		if f.Length > len(text) || f.Length < distinctive {
			continue
		}
		if f.Length != hashed {
			digest, hashed = digestOf(text[:f.Length]), f.Length
		}
		if bytes.Equal(digest, f.Digest) {
			return f, true
		}
	}
	return Fingerprint{}, false
}

// KeepFingerprints redacts the values that earlier runs saw, and calls save with
// all the fingerprints whenever there are more.
func (r *Redactor) KeepFingerprints(earlier []Fingerprint, save func([]Fingerprint)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.prints, r.save = earlier, save
	r.rebuild()
}

// updateFingerprints adds those of the values in memory. It returns all of them
// if some are of other values, since one value may be the start of another.
func (r *Redactor) updateFingerprints() []Fingerprint {
	if r.save == nil {
		return nil
	}
	saved, inMemory := map[string]bool{}, map[string]bool{}
	for _, f := range r.prints {
		saved[string(f.Digest)] = true
	}
	before := len(r.prints)
	for name, values := range r.values {
		for _, value := range values {
			for _, f := range fingerprints(name, value) {
				if inMemory[string(f.Digest)] = true; !saved[string(f.Digest)] {
					r.prints = append(r.prints, f)
				}
			}
		}
	}
	grew, count := len(r.prints) > before, map[string]int{}
	var kept []Fingerprint
	hasFormer := false
	for _, f := range slices.Backward(r.prints) {
		if count[f.Name]++; inMemory[string(f.Digest)] {
			kept = append(kept, f)
		} else if count[f.Name] <= maxFingerprints {
			kept, hasFormer = append(kept, f), true
		}
	}
	slices.Reverse(kept)
	if r.prints = kept; grew {
		r.save(kept)
	}
	if !hasFormer {
		return nil
	}
	return kept
}
