package kernel

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// message is a routed text, with the context and the registry that it was routed against.
type message struct {
	text     string
	route    card.Route
	against  *card.Context
	snapshot *rubick.Snapshot
}

// read routes a text while the registry is held, so that the evidence names the vocabulary that was used.
func (k *Kernel) read(text string, against *card.Context) (m message, err error) {
	m = message{text: text, against: against}
	route := func(snapshot *rubick.Snapshot) {
		m.snapshot = snapshot
		m.route, err = k.core.Read(text, against)
	}
	if k.registry.Hold(route); err != nil || !m.route.Intent.IsAction() || m.route.Capability != "" {
		return m, err
	}
	// Just after a start, the words may be for a plugin that is still loading.
	select {
	case <-k.meepo.Loaded:
	case <-time.After(replyWithin):
	}
	if k.registry.Snapshot() != m.snapshot {
		k.registry.Hold(route)
	}
	return m, err
}

// requestAction stages what a registered phrase selects or, failing that, what the words were inferred to ask.
func (s *Session) requestAction(ctx context.Context, m message) (*card.Reply, error) {
	r := request{route: m.route}
	r.Objective, r.Dangerous = m.text, m.route.Intent == card.DangerousMutationRequest
	if m.snapshot.Secrets.RedactDistinctive(m.text) == m.text {
		r.routing = &ledger.Routing{Text: m.text, Core: s.k.coreHash, Policy: m.snapshot.Policy, Route: m.route}
		if !m.against.IsEmpty() {
			r.routing.Context = m.against
		}
	} else { // an inferred request repeats the message's words, in the reply and in the focus
		r.route.Query, r.route.Request = card.Query{Act: card.Order}, card.Request{Hold: card.HoldUnsure, Note: "The message holds a declared secret."}
	}
	if r.route.Capability != "" && !writesToNoFile(r.route) {
		reply, err := s.requestCalls(ctx, r, card.Call{Capability: r.route.Capability, Params: r.route.Params})
		if err != nil || !isMisread(r.route, reply) {
			return reply, err
		}
	}
	if r.route.Capability != "" {
		r.route.Reason = "It has the words of a phrase of " + r.route.Capability + " but not its values, so it was read against the registry."
		r.route.Capability, r.route.Params, r.route.DecidedBy = "", nil, "registry"
	}
	if answersQuestion(m.against, r.route.Request.Calls) {
		r.Objective = "" // "forty" or "the second one" is no reason for the action
	}
	return s.requestInferred(ctx, r)
}

// answersQuestion reports whether calls complete one of the candidates that the last reply offered.
func answersQuestion(against *card.Context, calls []card.Call) bool {
	focus := &against.Focus
	return len(calls) > 0 && focus.Act == card.Order && focus.Want == card.WantValues && slices.Contains(focus.Capabilities, calls[0].Capability)
}

// requestInferred acts on the core's reading of the words. Whatever changes something gets a review.
func (s *Session) requestInferred(ctx context.Context, r request) (*card.Reply, error) {
	inferred := r.route.Request
	switch r.Reading = inferred.Reading; {
	case len(inferred.Calls) > 0:
		r.Reading = cmp.Or(r.Reading, "inferred") // never empty, whatever the core returns: it forces the review
		return s.requestCalls(ctx, r, inferred.Calls...)
	case inferred.Undo:
		return s.undoInWords(ctx, r.route)
	case inferred.Repeat:
		r.Reading = "a repeat of " + r.route.Query.Action
		return s.repeat(ctx, r)
	}
	s.keepInFocus(r.route.Query, nil)
	if inferred.Hold == "" || inferred.Hold == card.HoldUnsure || inferred.Hold == card.HoldNoMatch {
		return s.propose(ctx, r)
	}
	return s.preview(r.route, r.Objective, ""), nil
}

func (s *Session) requestCalls(ctx context.Context, r request, calls ...card.Call) (*card.Reply, error) {
	for _, call := range calls {
		params := make(map[string]string, len(call.Params))
		for _, param := range call.Params {
			params[param.Name] = param.Value
		}
		encoded, err := json.Marshal(params)
		if err != nil {
			return nil, err
		}
		r.Calls = append(r.Calls, rubick.Call{Capability: call.Capability, Params: encoded})
	}
	reply, err := s.request(ctx, r)
	if err != nil {
		return nil, err
	}
	focus := card.Query{Act: card.Order}
	if last := calls[len(calls)-1]; r.routing != nil {
		focus.Capabilities, focus.Values = []string{last.Capability}, slices.Clone(last.Params)
	}
	s.keepInFocus(focus, reply)
	return reply, nil
}

// maxFocusValue keeps a file's whole content out of the focus, which every later route records.
const maxFocusValue = 300

// keepInFocus sets the focus to a request and the action in its reply, so that "it" refers to them.
func (s *Session) keepInFocus(focus card.Query, reply *card.Reply) {
	focus.Values = slices.DeleteFunc(slices.Clone(focus.Values), func(p card.Param) bool { return len(p.Value) > maxFocusValue })
	if reply != nil {
		if a := card.Find[*card.Action](reply.Cards); a != nil {
			focus.Action = a.ID
		}
	}
	s.setFocus(focus)
}

// undoInWords opens the undo of the named action, of the last change to the named file, or of the action in focus.
func (s *Session) undoInWords(ctx context.Context, r card.Route) (*card.Reply, error) {
	id, file := r.Query.Action, r.Request.Target
	if actionID.MatchString(file) {
		id, file = strings.ToLower(file), ""
	} else if a, err := s.visible(id); file != "" || err != nil || action.OnlyReads(a.Plan.Steps) {
		row, found := s.latestChange(file)
		if !found {
			r.Request = card.Request{Hold: card.HoldNoMatch, Note: "There is no change to " + cmp.Or(file, "anything") + " to take back."}
			return s.preview(r, "", ""), nil
		}
		if id = row.ID; !strings.ContainsAny(file, "./") {
			file = "" // "the tax file" finds the action, and is no file's whole name
		}
	}
	reply, err := s.undo(ctx, r, id, file)
	if err == nil {
		s.keepInFocus(card.Query{Act: card.Order, Target: file}, reply)
	}
	return reply, err
}

// repeat requests the calls of the action in focus again, as a new action.
func (s *Session) repeat(ctx context.Context, r request) (*card.Reply, error) {
	a, err := s.visible(r.route.Query.Action)
	if err != nil || len(a.Plan.Steps) == 0 || a.Plan.Undoes != "" {
		r.route.Request = card.Request{Hold: card.HoldNoMatch, Note: "The action in focus cannot be asked for again in these words. Say what to do."}
		return s.preview(r.route, "", ""), nil
	}
	for _, step := range a.Plan.Steps {
		r.Calls = append(r.Calls, rubick.Call{Capability: step.Capability, Params: step.Params})
	}
	// One call may have been planned as several steps.
	r.Calls = slices.CompactFunc(r.Calls, func(a, b rubick.Call) bool { return a.Capability == b.Capability && bytes.Equal(a.Params, b.Params) })
	reply, err := s.request(ctx, r)
	if err == nil {
		s.keepInFocus(r.route.Query, reply)
	}
	return reply, err
}

// Policy is the value of the setting that holds the vocabulary, for replay.
type Policy struct {
	Hash       string          `json:"hash"`
	Vocabulary card.Vocabulary `json:"vocabulary"`
}

// PolicySubject is the name of that setting.
const PolicySubject = "policy"

// recordPolicy logs the vocabulary the first time that an action is routed with it, for replay.
func (k *Kernel) recordPolicy(routing *ledger.Routing) error {
	if known := k.policy.Load(); known != nil && *known == routing.Policy {
		return nil
	}
	snapshot := k.registry.Snapshot()
	if snapshot.Policy != routing.Policy {
		return adapter.Lacks(card.NeedsInvariant, "the phrases were reloaded while the request was being read").Remedy("Send it again.")
	}
	var stored Policy
	if json.Unmarshal(k.settings.Get(PolicySubject), &stored) != nil || stored.Hash != snapshot.Policy {
		value, err := json.Marshal(Policy{snapshot.Policy, snapshot.Vocabulary})
		if err == nil {
			err = k.settings.Put(PolicySubject, string(zeus.KindPolicy), "The routing vocabulary in force", value)
		}
		if err != nil {
			return err
		}
	}
	k.policy.Store(&snapshot.Policy)
	return nil
}
