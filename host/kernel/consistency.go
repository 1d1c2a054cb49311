package kernel

import (
	"errors"

	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// longestCheckpoint is several times the size of a real one.
const longestCheckpoint = 1024

// Consistency proves that the log begins with the records of a kept checkpoint.
func (s *Session) Consistency(kept string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		if len(kept) > longestCheckpoint {
			return nil, errorf(CodeMalformed, "that is too long for a checkpoint")
		}
		r := structured(card.ReplayInspection, "consistency")
		latest, proof, err := s.k.log.ProveFrom(kept)
		mismatch, found := errors.AsType[*zeus.Break](err)
		if err != nil && !found {
			return s.outcome(r, nil, err)
		}
		c := view.Consistency(latest.Note, proof, mismatch)
		return &card.Reply{Route: r, Narration: c.Text, Cards: []card.Card{c}}, nil
	})
}
