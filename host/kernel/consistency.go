package kernel

import (
	"errors"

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
		r, narration := structured(card.ReplayInspection, "consistency"), "The log begins with the records of that checkpoint."
		latest, proof, err := s.k.log.ProveFrom(kept)
		c := &card.Consistency{Checkpoint: latest.Note}
		if found, ok := errors.AsType[*zeus.Break](err); ok {
			c.Problem = card.Visible(found.Problem)
			narration = "The log does not match that checkpoint: " + c.Problem + "."
		} else if err != nil {
			return s.outcome(r, nil, err)
		}
		for _, hash := range proof {
			c.Proof = append(c.Proof, hash.String())
		}
		c.Header = card.NewHeader(card.KindConsistency, "Consistency", narration)
		return &card.Reply{Route: r, Narration: narration, Cards: []card.Card{c}}, nil
	})
}
