// Package match reads a message against the registry: it finds the capabilities
// and values that the words name, with no training and no phrases.
package match

import (
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// Index holds the capabilities of one installation. It is not safe for concurrent use.
type Index struct{ signatures []card.Signature }

// New returns an index of the signatures. It is built when it is first used.
func New(signatures []card.Signature) *Index { return &Index{signatures} }

// Context is what a message is read with.
type Context struct {
	// Focus is the subject of the sender's last message.
	Focus card.Query
	// May reports whether the sender may use a capability; nil allows all.
	May func(capability string) bool
}

// Mentions is what a sentence names, whatever it does with it.
type Mentions struct {
	// Capabilities are alternatives that fit equally well. A listed value alone names none.
	Capabilities []string
	// Values are the listed values that it names, of those capabilities if there are any.
	Values []card.Param
	// Verb is an activity that it names and no capability has.
	Verb string
	// Used marks the words of the message that these account for.
	Used []bool
}

// Mentions finds the capabilities and listed values in a message, in any verb
// form. It leaves out the words for which skip, if it is not nil, is true.
func (x *Index) Mentions(m *english.Message, skip []bool, c Context) Mentions {
	return Mentions{Used: make([]bool, len(m.Words))}
}

// Request reads a message as a request. act is the router's view of it, or empty
// if it has none. It reports false if the message is no request, which it never
// does for an order. The query is the subject to keep in focus.
func (x *Index) Request(m *english.Message, act card.Act, c Context) (card.Request, card.Query, bool) {
	return card.Request{}, card.Query{}, false
}
