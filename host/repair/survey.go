package repair

import (
	"bytes"
	"context"
	"errors"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// survey is how much of a broken log can stay as it is.
type survey struct {
	// Sound records, at the start of the Stored ones, are consistent with their hashes and links.
	Sound, Stored int64
	// Proved says that the checkpoint vouches for the sound records that it covers.
	Proved bool
}

var errUnsound = errors.New("the sound records end here")

// takeSurvey reads a log as far as it can. signed is its checkpoint, or the zero
// tree if that is lost. Damage is no error: it only shortens the sound part.
func takeSurvey(ctx context.Context, from store.Reader, signed tlog.Tree) (s survey, err error) {
	var (
		frontier     zeus.Frontier
		sound        tlog.Tree
		leaf, hashes []byte
		latest       = map[string]int64{}
		edited       bool
	)
	_ = from.QueryRow("SELECT coalesce(max(n) + 1, 0) FROM log WHERE n < 1 << 62").Scan(&s.Stored) // or none can be read
	_ = zeus.Walk(ctx, from, func(r *zeus.Record, stored []byte) error {
		if r.Index < 0 {
			return nil
		}
		prev, known := latest[r.Subject]
		if !known || r.Subject == "" {
			prev = zeus.None
		}
		if r.Index != frontier.Size() || r.Prev != prev {
			return errUnsound
		}
		latest[r.Subject] = r.Index
		before := frontier
		leaf = r.Leaf(leaf[:0])
		if hashes = frontier.Add(leaf, hashes[:0]); !edited && !bytes.Equal(hashes, stored) {
			edited, sound = true, before.Tree()
		}
		if frontier.Size() == signed.N && frontier.Tree() == signed {
			s.Proved, edited = true, false // only stored hashes, which can be made again, were damaged
		}
		if edited && frontier.Size() >= signed.N {
			return errUnsound
		}
		return nil
	})
	if !edited {
		sound = frontier.Tree()
	}
	if s.Sound = sound.N; s.Proved && zeus.CheckTail(from, signed.N, s.Sound) != nil {
		s.Sound = signed.N
	}
	if !s.Proved && s.Sound > 0 && s.Sound < signed.N {
		proof, err := tlog.ProveTree(signed.N, sound.N, zeus.Hashes(from))
		s.Proved = err == nil && tlog.CheckTree(proof, signed.N, signed.Hash, sound.N, sound.Hash) == nil
	}
	return s, ctx.Err()
}
