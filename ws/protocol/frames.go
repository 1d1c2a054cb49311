// Package protocol defines the frames of Ancient's WebSocket protocol, which
// docs/protocol.md describes. A frame is defined once, as MessagePack; its JSON
// form is a transcoding of the same bytes.
package protocol

import (
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/wire"
)

// The subprotocols: the same maps, in binary or in text frames.
const (
	MessagePack = "ancient.v1.msgpack"
	JSON        = "ancient.v1.json"
)

// The types of the frames that the host sends.
const (
	TypeWelcome  = "welcome"
	TypeReply    = "reply"
	TypeDelta    = "delta"
	TypeEvent    = "event"
	TypeProgress = "progress"
	TypeError    = "error"
)

// CodeTooLate refuses a request that arrived after its not_after.
const CodeTooLate = "too_late"

// Frame is a pointer to one of the frames that the host sends.
type Frame interface {
	AppendWire(b []byte) []byte
	ReadWire(r *wire.Reader)
}

// Welcome answers a hello. Seq is that of the log's latest record.
type Welcome struct {
	Type string `json:"type"`
	Seq  int64  `json:"seq"`
	// Now is the host's clock in Unix milliseconds, from which a client works out not_after.
	Now int64 `json:"now"`
	card.Viewer
}

// Reply answers the request with the same ID.
type Reply struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	// Now is as in the welcome, and answers a ping.
	Now int64 `json:"now,omitempty"`
	card.Reply
}

// Delta is a piece of a model's answer. The reply follows, with the whole text.
type Delta struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Event reports a change. One of type progress is not stored, and has no Seq.
type Event struct {
	Type string    `json:"type"`
	Seq  int64     `json:"seq,omitempty"`
	Card card.Card `json:"card"`
}

// Error takes the place of a reply. Without an ID it is about a frame whose id
// could not be read, or says why the connection is about to close.
type Error struct {
	Type    string `json:"type"`
	ID      string `json:"id,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// ReadFrame decodes what a host sent, as MessagePack. A type of frame from a
// newer host gives nil and no error.
func ReadFrame(message string) (Frame, error) {
	var frame Frame
	switch peekBinary(message, "type") {
	case TypeWelcome:
		frame = new(Welcome)
	case TypeReply:
		frame = new(Reply)
	case TypeDelta:
		frame = new(Delta)
	case TypeEvent, TypeProgress:
		frame = new(Event)
	case TypeError:
		frame = new(Error)
	default:
		return nil, nil
	}
	r := wire.NewReader(message)
	frame.ReadWire(&r)
	return frame, r.Err()
}
