package socket

import (
	"encoding/binary"
	"math"
	"sync"
)

// The first byte of an unfragmented data frame (RFC 6455, section 5.2).
const (
	finalText   = 0x81
	finalBinary = 0x82
)

// Batch is messages that leave a server in one write. It frames them itself,
// because the library flushes after each message, and hands each write to a
// second goroutine and back.
type Batch struct {
	first   byte
	frames  []byte
	scratch []byte
}

var batches = sync.Pool{New: func() any { return new(Batch) }}

// NewBatch returns an empty batch of binary or of text messages.
func NewBatch(binary bool) *Batch {
	b := batches.Get().(*Batch)
	b.first, b.frames = finalText, b.frames[:0]
	if binary {
		b.first = finalBinary
	}
	return b
}

// Add copies a message into the batch.
func (b *Batch) Add(message []byte) {
	switch n := len(message); {
	case n < 126:
		b.frames = append(b.frames, b.first, byte(n))
	case n <= math.MaxUint16:
		b.frames = binary.BigEndian.AppendUint16(append(b.frames, b.first, 126), uint16(n))
	default:
		b.frames = binary.BigEndian.AppendUint64(append(b.frames, b.first, 127), uint64(n))
	}
	b.frames = append(b.frames, message...)
}

// Build adds the message that encode appends to an empty, reused buffer.
func (b *Batch) Build(encode func([]byte) []byte) {
	b.scratch = encode(b.scratch[:0])
	b.Add(b.scratch)
}

// Full reports whether the batch is worth sending before more is added.
func (b *Batch) Full() bool { return len(b.frames) >= chunk }

// SendBatch writes a batch, which must not be used again, to an accepted
// connection. It drops the connection if the peer has stalled.
func (c *Conn) SendBatch(b *Batch) error {
	_, err := c.link.Write(b.frames)
	if cap(b.frames) <= maxPooled {
		batches.Put(b)
	}
	if err != nil {
		c.Abort()
	}
	return err
}
