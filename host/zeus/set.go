package zeus

import "math/bits"

// Set is a set of record indexes, at one bit each. The zero value is empty.
type Set []uint64

// Add puts n, which is not negative, in the set.
func (s *Set) Add(n int64) {
	if short := int(n/64) + 1 - len(*s); short > 0 {
		*s = append(*s, make([]uint64, short)...)
	}
	(*s)[n/64] |= 1 << (n % 64)
}

// Has reports whether n is in the set.
func (s Set) Has(n int64) bool { return n >= 0 && n/64 < int64(len(s)) && s[n/64]>>(n%64)&1 == 1 }

// All yields the members in rising order.
func (s Set) All(yield func(int64) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(int64(i*64 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// Len counts the members.
func (s Set) Len() (n int64) {
	for _, word := range s {
		n += int64(bits.OnesCount64(word))
	}
	return n
}

// Span is the records from its first index to its second, both included.
type Span [2]int64

// Spans returns the members as runs.
func (s Set) Spans() (spans []Span) {
	for n := range s.All {
		if last := len(spans) - 1; last >= 0 && spans[last][1] == n-1 {
			spans[last][1] = n
		} else {
			spans = append(spans, Span{n, n})
		}
	}
	return spans
}
