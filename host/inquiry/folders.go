package inquiry

import (
	"path"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
)

// folderMoves returns a filter for each move that carried a file along after the last action that names it.
func (s *search) folderMoves(m matches) (filters []history.Filter) {
	file, since := lastPlace(m)
	for file != "" && len(filters) < maxAliases {
		row, step, found := s.nextMove(file, since)
		if !found {
			break
		}
		filters = append(filters, history.Filter{Scope: s.asker.Scope, ID: row.ID, Names: history.Terms(step.Files[0])})
		file, since = step.Files[1]+strings.TrimPrefix(file, step.Files[0]), row.Updated+1
	}
	return filters
}

// lastPlace is where the latest change left a file, and from when. It is empty for a deleted file.
func lastPlace(m matches) (file string, since int64) {
	for _, e := range m.events {
		for _, step := range slices.Backward(e.Steps) {
			if !step.Done || len(step.Files) == 0 || !fits(step, e.filter) {
				continue
			}
			if step.Capability == "files_delete" {
				return "", 0
			}
			return step.Files[len(step.Files)-1], e.Updated + 1
		}
	}
	return "", 0
}

// nextMove finds the earliest move of a file, or of a folder above it, since a time.
func (s *search) nextMove(file string, since int64) (next history.Row, move history.Step, found bool) {
	for source := file; source != path.Dir(source); source = path.Dir(source) {
		moves := history.Filter{
			Scope: s.asker.Scope, Capabilities: []string{"files_move"}, Names: history.Terms(source), Since: since, OldestFirst: true,
		}
		for _, row := range s.page(moves, maxScanned).Rows {
			at := slices.IndexFunc(row.Steps, func(step history.Step) bool {
				return step.Capability == "files_move" && step.Done && len(step.Files) == 2 && step.Files[0] == source
			})
			if at >= 0 && (!found || row.Updated < next.Updated) {
				next, move, found = row, row.Steps[at], true
			}
		}
	}
	return next, move, found
}

// asksWhereabouts reports whether a question is about all that became of one file.
func asksWhereabouts(q *card.Query) bool {
	return q.Want == card.WantFate && isFileName(q.Target) && q.Requester == "" && q.Period == card.Period{}
}
