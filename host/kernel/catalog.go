package kernel

import (
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// capabilities are those that the token is good for, with what each lacks now.
func (s *Session) capabilities() []card.Capability {
	return slices.DeleteFunc(s.k.registry.Snapshot().DescribeAll(), func(c card.Capability) bool { return !s.caller.MayUse(c.Name) })
}

// Catalog lists everything that the session can request.
func (s *Session) Catalog(context.Context) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		snapshot := s.k.registry.Snapshot()
		catalog := &card.Catalog{Capabilities: s.capabilities(), Vocabulary: snapshot.Vocabulary}
		catalog.Vocabulary.Phrases = slices.DeleteFunc(slices.Clone(catalog.Vocabulary.Phrases), func(p card.Phrase) bool {
			return !s.caller.MayUse(p.Capability)
		})
		if s.caller.Role == card.Operator {
			catalog.Plugins = snapshot.Plugins
		}
		summary := fmt.Sprintf("%d capabilities are registered.", len(catalog.Capabilities))
		catalog.Header = card.NewHeader(card.KindCatalog, "Capabilities", summary)
		return &card.Reply{Route: structured(card.CapabilityInspection, "catalog"), Narration: summary, Cards: []card.Card{catalog}}, nil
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
		timeline := &card.Timeline{Size: s.k.log.Size()}
		var text view.Text
		for _, record := range records {
			hash := tlog.RecordHash(record.Leaf(nil))
			shown := card.Record{
				Index: record.Index, At: action.Time(record.At).String(), Kind: card.VisibleLine(string(record.Kind)),
				Subject: card.VisibleLine(record.Subject), Summary: card.VisibleLine(record.Summary()), Hash: hex.EncodeToString(hash[:]),
			}
			timeline.Records = append(timeline.Records, shown)
			text.Line(strconv.FormatInt(shown.Index, 10), " ", shown.At, " ", shown.Summary)
		}
		if next > 0 {
			timeline.Cursor = strconv.FormatInt(next, 10)
		}
		timeline.Header = card.NewHeader(card.KindTimeline, "Evidence", text.String())
		return &card.Reply{Route: r, Narration: fmt.Sprintf("The log has %d records.", timeline.Size), Cards: []card.Card{timeline}}, nil
	})
}
