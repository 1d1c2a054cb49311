package kernel

import (
	"context"
	"errors"

	"github.com/ancientos/ancient/host/counsel"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// propose lets the model, if there is one, suggest a capability for words that the core is unsure of.
func (s *Session) propose(ctx context.Context, r request) (*card.Reply, error) {
	model, secrets := s.k.tuning.Load().Model, s.k.registry.Snapshot().Secrets
	if model == nil || s.caller.Role == card.Observer {
		return s.preview(r.route, r.Objective, ""), nil
	}
	proposal, err := counsel.Propose(ctx, model, secrets.Redact(r.Objective), s.requestable())
	if errors.Is(err, counsel.ErrNoProposal) {
		return s.preview(r.route, r.Objective, "The model found no capability for it either."), nil
	} else if err != nil {
		return s.preview(r.route, r.Objective, "The model could not be asked for a proposal: "+card.Clip(secrets.Redact(err.Error()), 500)), nil
	}
	r.Calls, r.Proposer = []rubick.Call{{Capability: proposal.Capability, Params: proposal.Params}}, model.Name()
	reply, err := s.request(ctx, r)
	if err != nil {
		return nil, err
	}
	if lacks := card.Find[*card.Unavailable](reply.Cards); lacks != nil {
		return s.preview(r.route, r.Objective, "The model proposed "+proposal.Capability+", which failed validation: "+lacks.Missing), nil
	}
	return reply, nil
}
