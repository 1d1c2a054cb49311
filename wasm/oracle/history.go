package oracle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// maxTold is how many actions an answer tells in full.
const maxTold = 4

// A retelling is the answer to a question about history, as it is put together.
type retelling struct {
	*Inquiry
	*Findings
	events []Event
	total  int
	// about is the action that "that" will refer to.
	about *Event
}

// history answers a question about what was requested, and what came of it.
func history(in *Inquiry) part {
	r := retelling{Inquiry: in, Findings: &in.History, events: in.History.Events, total: in.History.Total}
	p := part{subject: "the history", next: []card.Intent{card.OperationalAwareness}}
	switch {
	case r.Problem != "":
		p.lead, p.next = "The history cannot be read, so the answer is unknown: "+sentence(r.Problem), []card.Intent{card.ReplayInspection}
		return p
	case r.Withheld:
		p.lead = "An observer is told counts and states, and no names. Ask without naming a file, a value or a requester."
		return p
	case r.Loosened == AnyOutcome && r.Query.Want == card.WantWhy && len(r.events) > 0 && !r.events[0].done():
		p.lead = r.why() // "why wasn't it done?" has other answers than a failure
	case r.Loosened != "" || r.total == 0:
		p.lead = sentences(r.nothing(), r.nearest())
	default:
		r.keepEnds()
		p.lead = r.answer()
	}
	if r.PrunedUntil != "" {
		p.lead += " Actions up to " + r.PrunedUntil + " were pruned, and what they touched is no longer known."
	}
	if len(r.events) > 0 {
		p.cards = []card.Card{historyCard(r.title(), r.events, r.total)}
	}
	if r.about == nil && len(r.events) == 1 {
		r.about = &r.events[0]
	}
	if r.about != nil {
		p.action, p.followUp = r.about.ID, r.followUp()
	}
	return p
}

func (r *retelling) followUp() string {
	switch {
	case r.about.Undoable && r.Query.Want != card.WantUndo:
		return "Can that be undone?"
	case r.Query.Want != card.WantWhy && r.Viewer.Role != card.Observer:
		return "Why?"
	}
	return ""
}

func (r *retelling) title() string {
	if r.Loosened != "" {
		return "The nearest on record"
	}
	return "On record"
}

// listing is a page of the history, asked for by its filters.
func listing(in *Inquiry) Answer {
	f := &in.History
	page := historyCard("History", f.Events, f.Total)
	page.Cursor = f.Cursor
	narration := count(f.Total, "action matches.", "actions match.")
	if f.Total == 0 {
		narration = "No action matches."
	}
	if f.PrunedUntil != "" {
		narration += " Actions up to " + f.PrunedUntil + " were pruned, and cannot be found by what they touched."
	}
	return Answer{Narration: narration, Cards: []card.Card{page}}
}

// keepEnds applies "the last three" and "the first". Asked when or by whom
// something was last done, it keeps the last time that it was, as well as a later attempt.
func (r *retelling) keepEnds() {
	q := &r.Query
	n := min(max(q.Latest, q.Earliest), len(r.events))
	if n == 0 || q.Want == card.WantCount || q.Want == card.WantMost {
		return
	}
	r.events = slices.Clone(r.events)
	if q.Changes && q.Standing == "" && slices.ContainsFunc(r.events, isDone) {
		r.events = slices.DeleteFunc(r.events, func(e Event) bool { return !e.done() })
		n = min(n, len(r.events))
	}
	if q.Earliest > 0 {
		slices.Reverse(r.events)
	}
	kept := slices.Clone(r.events[:n])
	if done := slices.IndexFunc(r.events, isDone); done >= n && r.asksIfDone() && (r.namesSubject() || len(q.Capabilities) > 0) {
		kept = append(kept, r.events[done])
	}
	r.events, r.total = kept, len(kept)
}

func isDone(e Event) bool { return e.done() }

// asksIfDone reports whether the question is about what took place, not what was only asked for.
func (r *retelling) asksIfDone() bool {
	return r.Query.Standing == "" || r.Query.Standing == card.Succeeded
}

func (r *retelling) namesSubject() bool { return r.Query.Target != "" || len(r.Query.Values) > 0 }

func (r *retelling) answer() string {
	switch r.Query.Want {
	case card.WantCount:
		return r.howMany()
	case card.WantMost:
		return r.most()
	case card.WantWhether:
		return r.whether()
	case card.WantWho, card.WantWhen, card.WantApprover, card.WantDuration, card.WantUndo:
		return r.latest()
	case card.WantWhy:
		return r.why()
	case card.WantFate:
		if r.namesSubject() && r.total <= 2*maxTold && r.total > 1 {
			return r.story()
		}
	}
	return r.list()
}

// inFull tells one action with all that is known of it, the wanted fact first.
func (r *retelling) inFull(e *Event) string {
	if r.about == nil {
		r.about = e
	}
	told := r.tell(e)
	switch r.Query.Want {
	case card.WantApprover:
		return sentences(r.decision(e), told)
	case card.WantDuration:
		return sentences(e.duration(), told)
	case card.WantUndo:
		return sentences(e.reversibility(), told)
	case card.WantWhy:
		if e.wentWrong() || e.declined() || e.Objective == "" {
			return sentences(told, r.motive(e))
		}
		return sentences(r.purpose(e), told, r.approval(e))
	}
	if r.Query.Want == card.WantWhether && e.Outcome == card.OutcomeReported && !e.ReadOnly {
		told += " The tool reported success."
	}
	return sentences(told, r.approval(e), r.purpose(e))
}

// latest tells the last time that the thing was done, then what else bears on
// it: a later attempt, another requester, another subject.
func (r *retelling) latest() string {
	lead := 0
	if r.asksIfDone() {
		lead = max(slices.IndexFunc(r.events, isDone), 0)
	}
	first := &r.events[lead]
	if r.Query.Latest == 0 && (r.Query.Want == card.WantWho || r.Device != "") && !r.namesSubject() && r.total > 2 {
		return r.list()
	}
	said, told := []string{r.inFull(first)}, []*Event{first}
	var before []string
	for i := range r.events {
		e := &r.events[i]
		alike := func(other *Event) bool {
			return other.Title == e.Title && other.Requester == e.Requester && other.State == e.State
		}
		bears := i < lead || e.done() == first.done() || r.Query.Want == card.WantWho && r.Query.Standing == ""
		if len(told) < maxTold && bears && !slices.ContainsFunc(told, alike) {
			told, said = append(told, e), append(said, r.tell(e))
			if r.Query.Want == card.WantApprover {
				said = append(said, r.decision(e))
			}
		} else if r.Query.Want == card.WantWhen && i > lead && alike(first) && len(before) < maxTold {
			before = append(before, e.when())
		}
	}
	if before != nil {
		said = slices.Insert(said, 1, "The same happened "+series(before)+".")
	}
	if rest := r.total - len(told) - len(before); rest > 0 {
		said = append(said, count(rest, "other request is", "other requests are")+" on record.")
	}
	return sentences(said...)
}

// why gives the cause or the purpose of each of the latest few.
func (r *retelling) why() string {
	var said, titles []string
	for i := range r.events {
		e := &r.events[i]
		if key := e.Title + string(e.State) + e.Objective + e.Error; len(said) < maxTold && !slices.Contains(titles, key) {
			titles, said = append(titles, key), append(said, r.inFull(e))
		}
	}
	if rest := r.total - len(said); rest > 0 {
		said = append(said, count(rest, "other request is", "other requests are")+" on record.")
	}
	return sentences(said...)
}

// story tells what happened to one thing, in order.
func (r *retelling) story() string {
	r.about = &r.events[0]
	said := make([]string, 0, len(r.events))
	for i := range slices.Backward(r.events) {
		said = append(said, r.tell(&r.events[i]))
	}
	return sentences(append(said, r.purpose(r.about))...)
}

// whether says yes only of what took place, and not if the last attempt at it went wrong.
func (r *retelling) whether() string {
	yes := "Yes. "
	if r.Approximate {
		yes = ""
	}
	if !r.asksIfDone() {
		return yes + r.list()
	}
	done := slices.IndexFunc(r.events, isDone)
	unsure := slices.ContainsFunc(r.events, func(e Event) bool { return e.Outcome == card.OutcomeUnknown })
	broken := slices.IndexFunc(r.events, func(e Event) bool { return e.wentWrong() && !e.Mended && !e.done() })
	q := &r.Query
	if q.Standing == "" && !q.Changes && len(q.Capabilities) == 0 {
		// The verb was not understood, so neither yes nor no is safe.
		if q.Verb != "" && !r.Approximate {
			return r.list() + ` No capability here matches "` + card.Clip(q.Verb, maxValue) + `".`
		}
		return r.list()
	}
	switch {
	case done < 0 && unsure:
		return "That is not known. " + r.list()
	case done < 0 && slices.ContainsFunc(r.events, func(e Event) bool { return e.Partly }):
		return "In part. " + r.list()
	case done < 0 && r.events[0].State.Open():
		return "No, not yet. " + r.list()
	case done < 0:
		return "No. " + r.list()
	case broken >= 0 && broken < done && r.events[broken].Title == r.events[done].Title:
		return sentences("Not the last time.", r.inFull(&r.events[broken]), "Before that,", lowerOpener(r.tell(&r.events[done])))
	case r.leftOut() != "":
		return "Not all of it: nothing was done for " + r.leftOut() + ". " + r.list()
	case broken >= 0 && q.Standing == card.Succeeded:
		return "Not all of it. " + r.list()
	case broken >= 0 && !r.Approximate:
		return "Yes, though not every attempt worked. " + r.list()
	case r.namesSubject():
		return yes + r.latest()
	}
	return yes + r.list()
}

// leftOut is one of several values in the question that no completed action has.
func (r *retelling) leftOut() string {
	values := r.Query.Values
	for i, value := range values {
		several := slices.IndexFunc(values, func(v card.Param) bool { return v.Name == value.Name && v != values[i] }) >= 0
		if several && !slices.ContainsFunc(r.events, func(e Event) bool {
			return e.done() && strings.Contains(strings.Join(e.phrases(), " "), value.Value)
		}) {
			return value.Value
		}
	}
	return ""
}

func lowerOpener(s string) string {
	if strings.HasPrefix(s, "You ") || strings.HasPrefix(s, "Someone ") {
		return lowerFirst(s)
	}
	return s
}

// howMany counts the matches, and keeps what took place apart from what was only asked for.
func (r *retelling) howMany() string {
	states := r.byState()
	lead := r.clause(r.total, r.Query.Standing) + "."
	if r.Query.Standing == "" && len(states) == 1 {
		lead = r.clause(r.total, card.StandingOf(r.Groups[0].State)) + "."
	} else if r.Query.Standing == "" {
		lead = r.clause(r.total, "") + ": " + series(states) + "."
	}
	steps := 0
	for i := range r.events {
		steps += max(r.events[i].Matched, 1)
	}
	if steps > r.total && len(r.events) == r.total {
		lead += " That is " + strconv.Itoa(steps) + " steps in all."
	}
	if r.total <= 2 {
		return lead + " " + r.digest()
	}
	return lead + " The latest: " + lowerOpener(r.tell(&r.events[0]))
}

// byState words how many of the matches stand each way.
func (r *retelling) byState() (counts []string) {
	for _, standing := range [...]card.Standing{card.Succeeded, card.WentWrong, card.WasDeclined, card.WasExpired, card.Waiting, card.Running} {
		n := 0
		for _, g := range r.Groups {
			if card.StandingOf(g.State) == standing {
				n += g.Count
			}
		}
		if n > 0 {
			counts = append(counts, strconv.Itoa(n)+" "+predicate(n, standing))
		}
	}
	return counts
}

// most ranks the requesters and the capabilities of the matches.
func (r *retelling) most() string {
	rank := func(key func(*Group) string) string {
		var totals []Group
		for i := range r.Groups {
			name := key(&r.Groups[i])
			at := slices.IndexFunc(totals, func(g Group) bool { return g.Capability == name })
			if at < 0 {
				at, totals = len(totals), append(totals, Group{Capability: name})
			}
			totals[at].Count += r.Groups[i].Count
		}
		sortBy(totals, func(g *Group) int64 { return -int64(g.Count) })
		ranked := make([]string, min(len(totals), 3))
		for i := range ranked {
			ranked[i] = totals[i].Capability + " (" + strconv.Itoa(totals[i].Count) + ")"
		}
		return strings.Join(ranked, ", then ") + "."
	}
	var who string
	if r.Query.Requester == "" && r.Viewer.Role == card.Operator {
		who = "Most were requested by " + rank(func(g *Group) string { return r.name(g.Requester) })
	}
	what := "The most used capability is " + rank(func(g *Group) string { return g.Capability })
	return sentences(who, what, r.clause(r.total, r.Query.Standing)+".")
}
