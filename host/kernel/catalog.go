package kernel

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// capabilities are those that the token may use, with what each lacks now.
func (s *Session) capabilities() []card.Capability {
	return slices.DeleteFunc(s.k.registry.Snapshot().DescribeAll(), func(c card.Capability) bool { return !s.caller.MayUse(c.Name) })
}

// Catalog lists everything that the session can request.
func (s *Session) Catalog(context.Context) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		snapshot := s.k.registry.Snapshot()
		vocabulary := snapshot.Vocabulary
		vocabulary.Phrases = slices.DeleteFunc(slices.Clone(vocabulary.Phrases), func(p card.Phrase) bool { return !s.caller.MayUse(p.Capability) })
		vocabulary.Capabilities = slices.DeleteFunc(slices.Clone(vocabulary.Capabilities), func(c card.Signature) bool { return !s.caller.MayUse(c.Name) })
		catalog := view.Catalog(s.capabilities(), vocabulary)
		if s.caller.Role == card.Operator {
			catalog.Plugins = snapshot.Plugins
		}
		return &card.Reply{Route: structured(card.CapabilityInspection, "catalog"), Narration: catalog.Text, Cards: []card.Card{catalog}}, nil
	})
}

// Timeline lists the evidence, newest first, for an operator.
func (s *Session) Timeline(_ context.Context, cursor string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		if s.caller.Role != card.Operator {
			return nil, errorf(CodeForbidden, "only an operator reads the evidence")
		}
		before, err := int64(math.MaxInt64), s.k.db.Check()
		r := structured(card.ReplayInspection, "timeline")
		if err != nil {
			return s.outcome(r, nil, err)
		}
		if cursor != "" {
			if before, err = strconv.ParseInt(cursor, 10, 64); err != nil {
				return nil, errorf(CodeMalformed, "the cursor is not one from a timeline card")
			}
		}
		records, next, err := s.k.ledger.Before(before, pageSize, func(row *ledger.Row) bool {
			return s.caller.Sees(row.Owner, row.Requester, row.Channel)
		})
		if err != nil {
			return s.outcome(r, nil, err)
		}
		timeline, narration := view.Timeline(records, s.k.log.Size(), next)
		return &card.Reply{Route: r, Narration: narration, Cards: []card.Card{timeline}}, nil
	})
}
