// Package view turns records into cards. Every label and the order of every
// field is chosen here, once; clients only style them. It decides nothing.
package view

import (
	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/results"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/wire"
)

// Audience is how much of an action a caller is shown.
type Audience int

// The audiences.
const (
	// Decider gets everything, with the bindings of a pending review.
	Decider Audience = iota
	// Elsewhere is the deciding operator in another channel, who gets no bindings.
	Elsewhere
	// Requester gets no file contents either: asking to write a file must not be a way to read it.
	Requester
	// Observer gets only states.
	Observer
	// Audiences is their number.
	Audiences
)

// AudienceOf returns the audience that a caller who may see a belongs to.
func AudienceOf(caller access.Caller, a *action.Action) Audience {
	switch {
	case caller.Role == card.Observer:
		return Observer
	case caller.Role != card.Operator || !lich.MayUse(caller.Token, a.Plan):
		return Requester
	case lich.MayDecide(caller, a) != nil:
		return Elsewhere
	}
	return Decider
}

// Sees reports whether a is stored, and the caller may know of it.
func Sees(caller access.Caller, a *action.Action) bool {
	return a != nil && a.Revision > 0 && caller.Sees(a.Plan.Owner, a.Plan.Requester, a.Plan.Channel)
}

// Events carry no bulk: these bound the bytes of a result and of a plan in one.
const (
	maxEventResult = 4 << 10
	maxEventPlan   = 32 << 10
)

// Cards renders actions and reviews. It is safe for concurrent use.
type Cards struct {
	Bindings *lich.Bindings
	Results  *results.Store
	Now      func() action.Time
}

// rowList collects the rows that have a value.
type rowList []card.Row

func (l *rowList) add(label, value string, tone card.Tone) {
	if value != "" {
		*l = append(*l, card.Row{Label: label, Value: value, Tone: tone})
	}
}

// Refusal returns the card that explains r.
func Refusal(r *action.Refusal) *card.Refusal {
	return &card.Refusal{
		Header: card.NewHeader(card.KindRefusal, "Refused: "+string(r.Code), card.Visible(r.Reason)),
		Code:   string(r.Code),
	}
}

// Warn returns a copy of a card, which may be shared, that tells of a break.
func Warn(c card.Card, problem string) card.Card {
	r := wire.NewReader(string(c.AppendWire(nil)))
	c = card.Read(&r)
	head := c.Head()
	head.Warning = card.VisibleLine("The evidence log is broken: " + problem + ". Nothing runs until `ancient evidence accept`.")
	head.Text = head.Warning + "\n" + head.Text
	return c
}
