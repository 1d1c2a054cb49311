package wire

import "errors"

// Why a message cannot be read.
var (
	ErrTruncated = errors.New("the message ends in the middle of a value")
	ErrType      = errors.New("a value has the wrong type")
	ErrExtension = errors.New("binary and extension values are not accepted")
	ErrTrailing  = errors.New("there are bytes after the end of the message")
)

type kind uint8

const (
	kindNil kind = iota
	kindBool
	kindInt
	kindUint // above the range of int64
	kindFloat32
	kindFloat64
	kindString
	kindArray
	kindMap
)

// Reader takes values from a message in order. After the first fault every
// method returns a zero value, so that callers check Err once, at the end.
// The strings that it returns share the memory of the message.
type Reader struct {
	rest string
	err  error
}

// NewReader reads message.
func NewReader(message string) Reader { return Reader{rest: message} }

// Err returns the first fault, or ErrTrailing if anything is left unread.
func (r *Reader) Err() error {
	if r.err == nil && r.rest != "" {
		return ErrTrailing
	}
	return r.err
}

// String reads a string.
func (r *Reader) String() string {
	// Keys and most values are short; this path is most of the decoding time.
	if s := r.rest; s != "" && s[0]&0xe0 == 0xa0 {
		if end := 1 + int(s[0]&0x1f); end <= len(s) {
			r.rest = s[end:]
			return s[1:end]
		}
	}
	return r.take(r.expect(kindString))
}

// Int reads an integer.
func (r *Reader) Int() int64 { return int64(r.expect(kindInt)) }

// Bool reads a boolean.
func (r *Reader) Bool() bool { return r.expect(kindBool) != 0 }

// Array reads the length of an array, which is never more than the bytes left.
func (r *Reader) Array() int { return int(r.expect(kindArray)) }

// Map reads the number of entries of a map.
func (r *Reader) Map() int { return int(r.expect(kindMap)) }

// Skip passes over one value of any depth.
func (r *Reader) Skip() {
	for left := uint64(1); left > 0 && r.err == nil; left-- {
		switch k, n := r.header(); k {
		case kindString:
			r.take(n)
		case kindArray:
			left += n
		case kindMap:
			left += 2 * n
		}
	}
}

func (r *Reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = ""
}

func (r *Reader) expect(want kind) uint64 {
	k, n := r.header()
	if k == want {
		return n
	}
	if k != kindNil {
		r.fail(ErrType)
	}
	return 0
}

func (r *Reader) take(n uint64) string {
	if n > uint64(len(r.rest)) {
		r.fail(ErrTruncated)
		return ""
	}
	s := r.rest[:n]
	r.rest = r.rest[n:]
	return s
}

func (r *Reader) number(size uint64) (n uint64) {
	for _, c := range []byte(r.take(size)) {
		n = n<<8 | uint64(c)
	}
	return n
}

// counted refuses a length that the rest of the message cannot hold, so that
// five bytes cannot claim a huge allocation.
func (r *Reader) counted(k kind, n uint64) (kind, uint64) {
	if n > uint64(len(r.rest)) {
		r.fail(ErrTruncated)
		return kindNil, 0
	}
	return k, n
}

// header reads a value's kind and its number: the value itself, or a length.
func (r *Reader) header() (kind, uint64) {
	if r.rest == "" {
		r.fail(ErrTruncated)
		return kindNil, 0
	}
	c := r.rest[0]
	r.rest = r.rest[1:]
	switch {
	case c < 0x80 || c >= 0xe0:
		return kindInt, uint64(int8(c))
	case c < 0x90:
		return r.counted(kindMap, uint64(c&0x0f))
	case c < 0xa0:
		return r.counted(kindArray, uint64(c&0x0f))
	case c < 0xc0:
		return r.counted(kindString, uint64(c&0x1f))
	}
	switch c {
	case 0xc0:
		return kindNil, 0
	case 0xc2, 0xc3:
		return kindBool, uint64(c & 1)
	case 0xca:
		return kindFloat32, r.number(4)
	case 0xcb:
		return kindFloat64, r.number(8)
	case 0xcc, 0xcd, 0xce, 0xcf:
		n := r.number(1 << (c - 0xcc))
		if int64(n) < 0 {
			return kindUint, n
		}
		return kindInt, n
	case 0xd0, 0xd1, 0xd2, 0xd3:
		size := uint64(1) << (c - 0xd0)
		unused := 64 - 8*size
		return kindInt, uint64(int64(r.number(size)<<unused) >> unused)
	case 0xd9, 0xda, 0xdb:
		return r.counted(kindString, r.number(1<<(c-0xd9)))
	case 0xdc, 0xdd:
		return r.counted(kindArray, r.number(2<<(c-0xdc)))
	case 0xde, 0xdf:
		return r.counted(kindMap, r.number(2<<(c-0xde)))
	}
	r.fail(ErrExtension)
	return kindNil, 0
}
