package oracle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// A digest has at most maxRuns sentences, each naming at most maxNamed things.
const (
	maxRuns  = 8
	maxNamed = 5
)

// list answers "what…?" and "which…?".
func (r *retelling) list() string {
	q := &r.Query
	switch {
	case q.Changes && q.Standing == "" && q.Want != card.WantWhether && q.Latest+q.Earliest == 0:
		return r.changes()
	case r.total == 1:
		return r.inFull(&r.events[0])
	case q.Latest > 0 || q.Earliest > 0:
		said := make([]string, min(len(r.events), maxRuns))
		for i := range said {
			said[i] = r.tell(&r.events[i])
		}
		r.about = &r.events[0]
		return sentences(said...)
	case r.total <= 3 || q.Want == card.WantWhether:
		return r.digest()
	}
	return r.clause(r.total, q.Standing) + ". " + r.digest()
}

// changes names what did change, and only counts the requests that came to nothing.
func (r *retelling) changes() string {
	all := *r.Findings
	done, others := all, all
	done.Groups = slices.DeleteFunc(slices.Clone(all.Groups), func(g Group) bool { return g.State != card.Completed })
	others.Groups = slices.DeleteFunc(slices.Clone(all.Groups), func(g Group) bool { return g.State == card.Completed })
	if len(done.Groups) == 0 && !slices.ContainsFunc(r.events, func(e Event) bool { return e.done() || e.Partly }) {
		return r.clause(0, card.Succeeded) + ". " + r.digest()
	}
	if len(others.Groups) == 0 {
		return r.digest()
	}
	r.Findings = &others
	besides := "Of the other requests, " + series(r.byState()) + "."
	r.Findings, r.total = &done, 0
	for _, g := range done.Groups {
		r.total += g.Count
	}
	r.events = slices.DeleteFunc(slices.Clone(r.events), func(e Event) bool { return !e.done() && !e.Partly })
	r.total = max(r.total, len(r.events))
	return sentences(r.digest(), besides)
}

// A run is the matches that one sentence stands for.
type run struct {
	events []*Event
	count  int
}

// digest groups similar actions, so that a long run does not hide the others.
// What went wrong or waits comes first, unless the question names what was done.
func (r *retelling) digest() string {
	runs := r.runs()
	asksWhatWasDone := len(r.Query.Capabilities) > 0 && r.Query.Want != card.WantWhether
	urgency := func(e *Event) int {
		return slices.Index([]bool{asksWhatWasDone && e.done(), e.wentWrong() && !e.Mended, e.State.Open(), e.done() && !e.ReadOnly, true}, true)
	}
	sortBy(runs, func(r *run) int64 { return int64(urgency(r.events[0])) })
	if len(runs) == 1 && !slices.ContainsFunc(r.events, func(e Event) bool { return e.Title != r.events[0].Title }) {
		r.about = &r.events[0]
	}
	var said []string
	rest := r.total
	for _, run := range runs[:min(len(runs), maxRuns)] {
		said, rest = append(said, r.tellRun(run)), rest-run.count
	}
	if rest > 0 {
		said = append(said, count(rest, "more is", "more are")+" on record.")
	}
	return sentences(said...)
}

// runs keeps a failure or a decline apart from those with another cause.
func (r *retelling) runs() (runs []run) {
	group := func(e *Event) Group { return Group{Capability: e.Capability, Requester: e.Requester, State: e.State} }
	for i := range r.events {
		e := &r.events[i]
		at := slices.IndexFunc(runs, func(run run) bool {
			first := run.events[0]
			return first.StepCount <= 1 && e.StepCount <= 1 && group(first) == group(e) && first.Outcome == e.Outcome && first.Error == e.Error && first.Reason == e.Reason &&
				first.Mended == e.Mended && first.done() == e.done() && (first.UndoneBy == "") == (e.UndoneBy == "")
		})
		if at < 0 {
			at, runs = len(runs), append(runs, run{})
		}
		runs[at].events = append(runs[at].events, e)
		runs[at].count++
	}
	if r.total == len(r.events) {
		return runs
	}
	// A group that makes one run stands for its unlisted actions too.
	for _, g := range r.Groups {
		n := g.Count
		g.Count = 0
		same := func(run run) bool { return group(run.events[0]) == g }
		if at := slices.IndexFunc(runs, same); at >= 0 && g.State != card.Failed && !slices.ContainsFunc(runs[at+1:], same) {
			runs[at].count = max(n, runs[at].count)
		}
	}
	return runs
}

// tellRun words a run as one action with several objects: "wren read a, b and 7 more".
func (r *retelling) tellRun(run run) string {
	if run.count == 1 {
		return r.tell(run.events[0])
	}
	var titles, phrases []string
	named := 0
	for _, e := range run.events {
		if !slices.Contains(titles, e.Title) && len(titles) < maxNamed {
			titles, phrases = append(titles, e.Title), append(phrases, series(e.phrases()))
		}
		if slices.Contains(titles, e.Title) {
			named++
		}
	}
	merged := *run.events[0]
	phrases = shareVerb(phrases, merged.done())
	text := some(phrases, len(phrases)+run.count-named)
	if named == run.count && len(phrases) < run.count {
		text += " (" + strconv.Itoa(run.count) + " times)"
	}
	merged.Steps, merged.StepCount, merged.CreatedAt = []Step{{Text: text + ", most recently", Literal: true}}, 1, merged.UpdatedAt
	return r.tell(&merged)
}

// clause states that n actions fit the question: "2 requests by wren to update a container failed today".
func (r *retelling) clause(n int, standing card.Standing) string {
	q := &r.Query
	words := []string{count(n, "request", "requests")}
	if n == 0 {
		words[0] = "No request"
	}
	if q.Requester != "" {
		words = append(words, "by "+r.name(q.Requester))
	} else if r.Viewer.Role == card.Agent {
		words = append(words, "of yours")
	}
	words = append(words, r.matter(), predicate(max(n, 1), standing))
	if q.Decider != "" && (standing == card.WasDeclined || standing == card.WasApproved) {
		words = append(words, "by "+r.name(q.Decider))
	}
	if r.Device != "" {
		words = append(words, "from "+r.Device)
	}
	return sentences(append(words, periodWords(q.Period))...)
}

// matter is what the question is about, to follow "request".
func (r *retelling) matter() string {
	q := &r.Query
	var names []string
	if len(r.Asked) == 0 || len(r.Asked[0].Params) == 0 {
		for _, value := range q.Values {
			names = append(names, value.Value)
		}
	}
	if q.Target != "" && (r.Loosened != "" || r.total == 0 || r.Unknown == "") {
		names = append(names, card.Clip(q.Target, maxPhrase))
	}
	var matter string
	switch {
	case len(r.Asked) > 0 && (len(r.Asked) == 1 || !q.Changes):
		phrases := make([]string, len(r.Asked))
		for i := range phrases {
			phrases[i] = r.Asked[i].phrase()
		}
		matter = "to " + strings.Join(phrases, " or ")
	case len(q.Capabilities) > 0 && !slices.ContainsFunc(q.Capabilities, func(name string) bool { return !strings.HasPrefix(name, "files_") }):
		if matter = "on files"; q.Changes {
			matter = "to change a file"
		}
	case len(q.Capabilities) > 0:
		matter = "for " + some(q.Capabilities[:min(len(q.Capabilities), maxNamed)], len(q.Capabilities))
	case q.Changes:
		matter = "for a change"
	}
	if len(names) == 0 {
		return matter
	}
	if verb, ok := strings.CutSuffix(matter, " a file"); ok {
		return verb + " " + series(names)
	}
	return sentences(matter, "involving "+series(names))
}

func predicate(n int, standing card.Standing) string {
	was, is := agree(n, "was", "were"), agree(n, "is", "are")
	switch standing {
	case card.Succeeded, card.WentWrong, card.WasExpired:
		return string(standing)
	case card.WasDeclined, card.WasApproved, card.Cancelled, card.WasUndone:
		return was + " " + string(standing)
	case card.Waiting, card.Running:
		return is + " " + string(standing)
	case card.Unasked:
		return "ran without approval"
	}
	return was + " made"
}

// nothing says that no action fits, and names what is unknown.
func (r *retelling) nothing() string {
	q := &r.Query
	var said []string
	switch {
	case q.Action != "":
		return "No action " + card.Clip(q.Action, maxValue) + " is on record."
	case r.Stranger && r.Viewer.Role == card.Agent:
		return "An agent is told only of its own requests, and not of those of " + card.Clip(r.Unknown, maxValue) + "."
	case r.Stranger:
		return "Nobody called " + card.Clip(r.Unknown, maxValue) + " has a token here or has requested anything."
	case r.Unknown != "" && r.Unknown == q.Verb:
		said = []string{`No capability here matches "` + card.Clip(sentences(q.Verb, q.Target), maxPhrase) + `", so there is no record of that.`}
	case r.Unknown != "":
		among := "Nothing on record"
		if r.Viewer.Role == card.Agent {
			among = "None of your requests"
		}
		said = []string{among + " mentions " + sentence(card.Clip(r.Unknown, maxPhrase)), "Ancient knows only of what was requested through it."}
		if len(r.Log.Changes) > 0 {
			said = []string{"No action mentions " + card.Clip(r.Unknown, maxPhrase) + ", but the log has this:"}
			for _, change := range newestFirst(r.Log.Changes) {
				said = append(said, r.changeRow(change).Value)
			}
		}
	default:
		standing := q.Standing
		// That nothing failed would reassure, where nothing was even tried.
		if named := r.namesSubject() || len(q.Capabilities) > 0; named && r.Loosened != AnyOutcome {
			standing = ""
		}
		said = append(said, r.clause(0, standing)+".")
	}
	return sentences(said...)
}

// nearest mentions what does match once a filter is dropped. Of another time
// it names nothing, unless the question names a subject.
func (r *retelling) nearest() string {
	if r.total == 0 {
		return ""
	}
	if r.Loosened == AnyTime && !r.namesSubject() {
		latest := &r.events[0]
		said := "The latest at any time was " + latest.when() + ", and it " + predicate(1, card.StandingOf(latest.State)) + "."
		r.events = nil
		return said
	}
	if r.Loosened == AnyName {
		return "Leaving that out: " + lowerOpener(r.digest())
	}
	r.events = r.events[:min(len(r.events), 2)]
	r.about = &r.events[0]
	said := "The nearest on record: " + lowerOpener(r.tell(r.about))
	if r.Query.Want == card.WantWhy {
		said = sentences(said, r.purpose(r.about))
	}
	if len(r.events) == 2 && r.events[1].Title != r.about.Title {
		said += " " + r.tell(&r.events[1])
	}
	return said
}
