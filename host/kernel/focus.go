package kernel

import (
	"slices"

	"github.com/ancientos/ancient/host/bridge"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/wasm/card"
)

func (s *Session) asker() *inquiry.Asker { return bridge.Asker(s.caller, s.zone) }

func (s *Session) setFocus(query card.Query) { s.k.desk.SetFocus(s.Viewer(), s.k.redacted(query)) }

// redacted is a query without a secret that was pasted by mistake, which the
// answer and the focus would otherwise repeat.
func (k *Kernel) redacted(query card.Query) card.Query {
	secrets := k.registry.Snapshot().Secrets
	for _, text := range [...]*string{&query.Target, &query.Verb, &query.Requester} {
		if *text != "" {
			*text = secrets.RedactDistinctive(*text)
		}
	}
	query.Values = slices.Clone(query.Values)
	for i, value := range query.Values {
		query.Values[i].Value = secrets.RedactDistinctive(value.Value)
	}
	return query
}

// latestChange returns the last completed change to target, or to anything if that is empty.
func (s *Session) latestChange(target string) (history.Row, bool) {
	row, found, err := s.k.desk.LatestChange(s.asker(), target)
	return row, found && err == nil
}
