package tui

import (
	"cmp"
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// keptEnded is how many ended actions are remembered.
const keptEnded = maxEntries

// job is an action and the reviews that have been seen of it.
type job struct {
	id      string
	action  *card.Action
	reviews map[string]*card.Review
	// arrival orders jobs that were created in the same second.
	arrival int
}

// review returns the action's latest review, if that has been seen.
func (j *job) review() *card.Review {
	if j.action == nil {
		return nil
	}
	return j.reviews[j.action.Review]
}

// pending returns the review that can be decided now, or nil.
func (j *job) pending() *card.Review {
	if r := j.review(); r != nil && r.State == card.ReviewPending && j.action.State == card.AwaitingLich {
		return r
	}
	return nil
}

// partial reports whether an event left out the result, or the plan of the latest review.
func (j *job) partial() bool {
	return j.action != nil && j.action.Partial || j.review() != nil && j.review().Partial
}

// work merges replies and events, which may arrive in any order and twice.
type work struct {
	jobs     map[string]*job
	arrivals int
	// ended holds the ids of the jobs that have ended, oldest first.
	ended []string
}

func newWork() work { return work{jobs: map[string]*job{}} }

func (w *work) job(id string) *job {
	if w.jobs[id] == nil {
		w.arrivals++
		w.jobs[id] = &job{id: id, reviews: map[string]*card.Review{}, arrival: w.arrivals}
	}
	return w.jobs[id]
}

// merge returns the id of the action that c is about, or "" for another kind of card.
func (w *work) merge(c card.Card) string {
	switch c := c.(type) {
	case *card.Action:
		j := w.job(c.ID)
		if j.action != nil && j.action.Partial && c.Revision == j.action.Revision {
			j.action = c
		}
		if j.action != nil && (c.Revision < j.action.Revision || !j.action.State.Open()) {
			return c.ID
		}
		if j.action = c; !c.State.Open() {
			w.end(c.ID)
		}
		return c.ID
	case *card.Review:
		j := w.job(c.Action)
		if known := j.reviews[c.ID]; known == nil || stage(c.State) > stage(known.State) || c.State == known.State && !c.Partial {
			j.reviews[c.ID] = c
		}
		return c.Action
	}
	return ""
}

// stage only rises in a review's life.
func stage(state card.ReviewState) int {
	switch state {
	case card.ReviewPending:
		return 0
	case card.ReviewApproved:
		return 1
	}
	return 2
}

func (w *work) end(id string) {
	if w.ended = append(w.ended, id); len(w.ended) > keptEnded {
		delete(w.jobs, w.ended[0])
		w.ended = w.ended[1:]
	}
}

// open returns the open jobs, oldest first.
func (w *work) open() []*job {
	var open []*job
	for _, j := range w.jobs {
		if j.action != nil && j.action.State.Open() {
			open = append(open, j)
		}
	}
	slices.SortFunc(open, func(a, b *job) int {
		return cmp.Or(cmp.Compare(a.action.CreatedAt, b.action.CreatedAt), cmp.Compare(a.arrival, b.arrival))
	})
	return open
}

func (w *work) count(state card.State) (n int) {
	for _, j := range w.jobs {
		if j.action != nil && j.action.State == state {
			n++
		}
	}
	return n
}
