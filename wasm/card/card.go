// Package card defines everything that a client is shown. The types are the
// contract: their encoding and their JSON Schema are generated from them.
package card

import "github.com/ancientos/ancient/wasm/wire"

// Version is that of every card. Fields and kinds are added without raising it.
const Version = 1

// Kind tells cards apart.
type Kind string

// Kinds with a type of their own.
const (
	KindAction      Kind = "action"
	KindReview      Kind = "review"
	KindQueue       Kind = "queue"
	KindRefusal     Kind = "refusal"
	KindUnavailable Kind = "unavailable"
	KindCatalog     Kind = "catalog"
	KindTimeline    Kind = "timeline"
	KindConsistency Kind = "consistency"
	KindDevices     Kind = "devices"
)

// Kinds of Report.
const (
	KindAuthority    Kind = "authority"
	KindReadiness    Kind = "readiness"
	KindTopology     Kind = "topology"
	KindWorkflow     Kind = "workflow"
	KindReplay       Kind = "replay"
	KindCapability   Kind = "capability"
	KindOntology     Kind = "ontology"
	KindGovernance   Kind = "governance"
	KindCoordination Kind = "coordination"
	KindConstitution Kind = "constitution"
	KindAdvisory     Kind = "advisory"
	KindFocus        Kind = "focus"
	KindPreview      Kind = "preview"
	KindObservation  Kind = "observation"
	KindHelp         Kind = "help"
	KindModel        Kind = "model"
	KindNotice       Kind = "notice"
)

// Card is a pointer to one of this package's card types.
type Card interface {
	Head() *Header
	AppendWire(b []byte) []byte
	ReadWire(r *wire.Reader)
}

// Header is what every card has. Title and Text are enough to show a card of
// any kind, and hold no control or direction characters but the line feed.
type Header struct {
	Kind    Kind   `json:"kind"`
	Version int    `json:"version"`
	Title   string `json:"title"`
	Text    string `json:"text"`
	// Warning is set on every card while the evidence log is broken.
	Warning string `json:"warning,omitempty"`
}

// NewHeader returns the header of a card of the current version.
func NewHeader(kind Kind, title, text string) Header {
	return Header{Kind: kind, Version: Version, Title: title, Text: text}
}

// Head returns the card's header.
func (h *Header) Head() *Header { return h }

// New returns an empty card of the type that kind has. A kind from a newer
// host is a Report, whose title and text can still be shown.
func New(kind Kind) Card {
	switch kind {
	case KindAction:
		return new(Action)
	case KindReview:
		return new(Review)
	case KindQueue:
		return new(Queue)
	case KindRefusal:
		return new(Refusal)
	case KindUnavailable:
		return new(Unavailable)
	case KindCatalog:
		return new(Catalog)
	case KindHistory:
		return new(HistoryPage)
	case KindConsistency:
		return new(Consistency)
	case KindSession:
		return new(Session)
	case KindDevices:
		return new(Devices)
	case KindTimeline:
		return new(Timeline)
	}
	return new(Report)
}

// Read decodes a card of any kind.
func Read(r *wire.Reader) Card {
	c := New(kindOf(*r))
	c.ReadWire(r)
	return c
}

func kindOf(ahead wire.Reader) Kind {
	for range ahead.Map() {
		if ahead.String() == "kind" {
			return Kind(ahead.String())
		}
		ahead.Skip()
	}
	return ""
}

// Find returns the first card of type T, or nil.
func Find[T Card](cards []Card) (found T) {
	for _, c := range cards {
		if c, ok := c.(T); ok {
			return c
		}
	}
	return found
}
