package english

import "bytes"

// minRepaired is the length of the shortest stem whose misspellings are
// recognised. Shorter ones are too near to other words.
const minRepaired = 5

// speller recognises a known stem with two letters swapped, one dropped or one
// doubled, in one look-up: it files stems under a hash that ignores the order
// and the doubling of letters.
type speller struct {
	stems [][]byte
	slots [1 << 14]struct{ tag, stem uint16 } // stem counts from 1
}

// bag hashes a word's first letter and the set of its letters.
func bag(first byte, letters uint32) (slot int, tag uint16) {
	hash := (uint64(letters)<<8 | uint64(first)) * hashMultiplier
	return int(hash >> 50), uint16(hash >> 32)
}

// letterSets returns the letters that a word has, and those that it has more than once.
func letterSets(word []byte) (all, repeated uint32) {
	for _, c := range word {
		bit := uint32(1) << (c & 31)
		repeated |= all & bit
		all |= bit
	}
	return all, repeated
}

// Jumble is equal for a word and its misspellings that swap or double letters.
func Jumble(word []byte) uint64 {
	all, _ := letterSets(word)
	return uint64(all)<<8 | uint64(word[0])
}

func (s *speller) add(word []byte) {
	stem := word[:stemLength(word)]
	if len(stem) < minRepaired {
		return
	}
	s.stems = append(s.stems, bytes.Clone(stem))
	all, repeated := letterSets(stem)
	s.file(stem[0], all)
	for _, c := range stem[1:] {
		if bit := uint32(1) << (c & 31); repeated&bit == 0 {
			s.file(stem[0], all&^bit)
		}
	}
}

func (s *speller) file(first byte, letters uint32) {
	slot, tag := bag(first, letters)
	for s.slots[slot].stem != 0 {
		slot = (slot + 1) % len(s.slots)
	}
	s.slots[slot].tag, s.slots[slot].stem = tag, uint16(len(s.stems))
}

// repair returns the hash of the stem that word is a misspelling of, or 0.
func (s *speller) repair(word []byte) uint64 {
	typed := word[:stemLength(word)]
	all, _ := letterSets(typed)
	slot, tag := bag(typed[0], all)
	for ; s.slots[slot].stem != 0; slot = (slot + 1) % len(s.slots) {
		if stem := s.stems[s.slots[slot].stem-1]; s.slots[slot].tag == tag && isSlip(typed, stem) {
			return hashOn(hashSeed, stem)
		}
	}
	return 0
}

func isSlip(typed, stem []byte) bool {
	i := 0
	for i < len(typed) && i < len(stem) && typed[i] == stem[i] {
		i++
	}
	switch len(typed) - len(stem) {
	case 0:
		return i+1 < len(stem) && typed[i] == stem[i+1] && typed[i+1] == stem[i] && bytes.Equal(typed[i+2:], stem[i+2:])
	case -1:
		return i < len(typed) && bytes.Equal(typed[i:], stem[i+1:])
	case 1:
		return i > 0 && typed[i] == typed[i-1] && bytes.Equal(typed[i+1:], stem[i:])
	}
	return false
}
