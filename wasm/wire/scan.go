package wire

import (
	"errors"
	"math"
	"strconv"
	"unicode/utf8"
)

// The bounds that Scan enforces.
const (
	MaxDepth  = 32
	MaxValues = 100_000
)

// Why Scan refuses a message that could be read.
var (
	ErrDepth     = errors.New("values are nested more than " + strconv.Itoa(MaxDepth) + " deep")
	ErrValues    = errors.New("the message holds more than " + strconv.Itoa(MaxValues) + " values")
	ErrEncoding  = errors.New("a string is not valid UTF-8")
	ErrKey       = errors.New("a map key is not a string")
	ErrDuplicate = errors.New("a map has the same key twice")
	ErrNumber    = errors.New("a number is not finite")
)

// Scan checks an untrusted message before a general decoder sees it. What
// passes is one bounded value with a single reading, which JSON can express.
func Scan(message string) error {
	s := scanner{Reader: NewReader(message)}
	s.value(0)
	return s.Err()
}

type scanner struct {
	Reader
	values int
}

func (s *scanner) value(depth int) {
	if s.values++; s.values > MaxValues {
		s.fail(ErrValues)
	}
	if depth > MaxDepth {
		s.fail(ErrDepth)
	}
	switch k, n := s.header(); k {
	case kindString:
		s.text(n)
	case kindFloat32, kindFloat64:
		if f := float(k, n); math.IsNaN(f) || math.IsInf(f, 0) {
			s.fail(ErrNumber)
		}
	case kindArray:
		for ; n > 0 && s.err == nil; n-- {
			s.value(depth + 1)
		}
	case kindMap:
		s.entries(n, depth+1)
	}
}

func (s *scanner) entries(n uint64, depth int) {
	seen := map[string]bool{}
	for ; n > 0 && s.err == nil; n-- {
		k, size := s.header()
		if k != kindString {
			s.fail(ErrKey)
		}
		key := s.text(size)
		if seen[key] {
			s.fail(ErrDuplicate)
		}
		seen[key] = true
		s.value(depth)
	}
}

func (s *scanner) text(n uint64) string {
	text := s.take(n)
	if !utf8.ValidString(text) {
		s.fail(ErrEncoding)
	}
	return text
}

func float(k kind, bits uint64) float64 {
	if k == kindFloat32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}
