package kernel

import (
	"context"
	"encoding/json"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// requestInWords acts only on a registered phrase, or on a model's proposal under review.
func (s *Session) requestInWords(ctx context.Context, r card.Route, text string) (*card.Reply, error) {
	k := s.k
	if r.Capability == "" { // the phrase may be that of a plugin that is still loading
		select {
		case <-k.meepo.Loaded:
		case <-time.After(replyWithin):
		}
	}
	// Routed again with a snapshot in hand, so that the evidence names the vocabulary that was used.
	snapshot, r, err := k.routeSteadily(text)
	if err != nil {
		return nil, err
	}
	request := request{route: r}
	request.Objective, request.Dangerous = text, r.Intent == card.DangerousMutationRequest
	if snapshot.Secrets.RedactDistinctive(text) == text {
		request.routing = &ledger.Routing{Text: text, Core: k.coreHash, Policy: snapshot.Policy, Route: r}
	}
	if r.Capability == "" {
		return s.propose(ctx, request)
	}
	params := make(map[string]string, len(r.Params))
	for _, param := range r.Params {
		params[param.Name] = param.Value
	}
	encoded, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	request.Calls = []rubick.Call{{Capability: r.Capability, Params: encoded}}
	return s.request(ctx, request)
}

func (k *Kernel) routeSteadily(text string) (snapshot *rubick.Snapshot, r card.Route, err error) {
	k.registry.Hold(func(held *rubick.Snapshot) {
		snapshot = held
		r, err = k.core.Route(text)
	})
	return snapshot, r, err
}

// Policy is the value of the setting that holds the vocabulary, for replay.
type Policy struct {
	Hash       string          `json:"hash"`
	Vocabulary card.Vocabulary `json:"vocabulary"`
}

// PolicySubject is the name of that setting.
const PolicySubject = "policy"

// recordPolicy puts the vocabulary in the log the first time that an action rests on it.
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
