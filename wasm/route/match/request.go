package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// maxCalls is the most steps that one message can ask for.
const maxCalls = 16

// reading is one message being read as a request.
type reading struct {
	*Index
	*Context
	s       *sentence
	clauses []clause
	act     card.Act
}

// Request reads a message as a request. act is the router's view of it, or empty
// if it has none. It reports false if the message is no request, which it never
// does for an order. The query is the subject to keep in focus.
func (x *Index) Request(m *english.Message, act card.Act, c Context) (card.Request, card.Query, bool) {
	var request *card.Request
	if len(x.signatures) > 0 {
		x.build()
		if f := x.writtenCall(m.Text, &c); f != nil {
			request = written(f)
		} else {
			r := reading{Index: x, Context: &c, act: act}
			r.s, r.clauses = x.divide(m)
			request = r.request()
		}
	}
	if request == nil && act != card.Order {
		return card.Request{}, card.Query{}, false
	} else if request == nil {
		request = &card.Request{Hold: card.HoldNoMatch}
	}
	return *request, subjectOf(request, &c.Focus), true
}

func written(f *fit) *card.Request {
	if f.lacksValue() {
		return offer([]*fit{f})
	}
	return &card.Request{Calls: f.calls(), Reading: "the message names " + f.Name + " itself"}
}

// request returns nil for a message that is none.
func (r *reading) request() *card.Request {
	var orders []clause
	for _, c := range r.clauses {
		if c.mood == watch {
			return r.watch(c)
		}
		if c.mood == order {
			orders = append(orders, c)
		}
	}
	hold, note := r.objection()
	if hold == "" {
		if request := r.followUp(); request != nil {
			return request
		}
	}
	if orders == nil {
		orders = slices.DeleteFunc(slices.Clone(r.clauses), func(c clause) bool { return c.mood != fragment })
	}
	if len(orders) == 0 {
		return r.withoutOrder()
	}
	return r.plan(orders, hold, note)
}

// plan makes one request of all the orders, or none if any of them is in doubt.
func (r *reading) plan(orders []clause, hold card.Hold, note string) *card.Request {
	request := new(card.Request)
	var readings []string
	var first, doubted []*fit
	var doubt *clause
	when := r.scheduleBeside(orders)
	for i, c := range orders {
		fits := r.rank(c, r.background(c))
		if r.isVacuous(c, fits) && len(orders) > 1 {
			continue
		}
		if len(fits) > 0 && fits[0].schedule.words != 0 {
			when = fits[0].schedule
		} else if len(fits) == 0 && c.mood == order && when.words == 0 {
			when = readSchedule(r.s, c.words)
		}
		if f := choose(fits); f != nil {
			request.Calls, readings = append(request.Calls, f.calls()...), append(readings, f.reading())
			if first == nil {
				first = []*fit{f}
			}
		} else if doubt == nil || len(fits) > 0 && (len(doubted) == 0 || fits[0].score > doubted[0].score) {
			doubt, doubted = &orders[i], fits
		}
	}
	if doubt != nil {
		if undo := r.undo(*doubt, doubted); undo != nil && hold == "" && len(orders) == 1 && when.words == 0 {
			return undo
		}
		if first != nil && hold == "" && when.words == 0 && (len(doubted) == 0 || !doubted[0].acts) {
			note := "No registered capability matches " + quote(r.s.typed(doubt.words)) + ", so the rest was not staged either."
			return &card.Request{Hold: card.HoldUnsure, Note: note, Candidates: candidates(first)}
		}
		return r.unsure(doubted, *doubt, when, hold, note)
	}
	switch {
	case request.Calls == nil:
		return nil
	case hold == card.HoldNotAnOrder && r.act != card.Order:
		return nil
	case hold != "":
		return &card.Request{Hold: hold, Note: note, Candidates: candidates(first)}
	case when.words != 0:
		note, cron := when.explain(request.Calls)
		return &card.Request{Hold: card.HoldSchedule, Note: note, Cron: cron, Candidates: candidates(first)}
	case len(request.Calls) > maxCalls:
		return &card.Request{Hold: card.HoldUnsure, Note: "That is too much for one message.", Candidates: candidates(first)}
	}
	request.Reading = strings.Join(readings, "; ")
	return request
}

// isVacuous recognises an order that only urges another on: "be quick", "do it".
func (r *reading) isVacuous(c clause, fits []*fit) bool {
	return c.words&^r.s.with(c.words, empty|lightVerb) == 0 || c.mood == fragment && len(fits) == 0 && !r.s.at(c.words.first()).is(joiner)
}

func offer(fits []*fit) *card.Request {
	hold, note := doubt(fits)
	return &card.Request{Hold: hold, Note: note, Candidates: candidates(fits)}
}

// unsure answers an order that no capability surely fits.
func (r *reading) unsure(fits []*fit, c clause, when schedule, hold card.Hold, note string) *card.Request {
	if len(r.clauses) > 1 && (len(fits) == 0 || !fits[0].acts || !fits[0].object && !fits[0].listed) {
		if whole := r.rank(r.whole(), 0); len(whole) > 0 && (len(fits) == 0 || whole[0].score > fits[0].score) {
			return r.suggest(whole)
		}
	}
	if r.act != card.Order && (len(fits) == 0 || hold == card.HoldNotAnOrder || !fits[0].isPlausible(c.mood == order)) {
		return nil
	}
	request := &card.Request{Hold: card.HoldNoMatch}
	if len(fits) > 0 {
		request = offer(fits)
	}
	if hold != "" {
		request.Hold, request.Note = hold, note
	} else if when.words != 0 && (when.repeats || len(fits) > 0 && fits[0].acts && (fits[0].object || fits[0].listed)) {
		var calls []card.Call
		if len(fits) > 0 && fits[0].acts && !fits[0].opposed {
			calls = fits[0].template()
		}
		request.Hold = card.HoldSchedule
		request.Note, request.Cron = when.explain(calls)
	}
	return request
}

// template is the call, with each missing value's name in capitals.
func (f *fit) template() []card.Call {
	call := card.Call{Capability: f.Name, Params: f.params()}
	for _, missing := range f.candidate().Missing {
		call.Params = append(call.Params, card.Param{Name: missing.Name, Value: strings.ToUpper(missing.Name)})
	}
	return []card.Call{call}
}
