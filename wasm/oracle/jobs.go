package oracle

import (
	"strconv"

	"github.com/ancientos/ancient/wasm/card"
)

const workUnknown = "The store cannot be read, so the state of work is unknown: there may be open actions."

// unreadable stands in for a report that is all about work.
func unreadable(in *Inquiry, kind card.Kind, title, subject string) part {
	return part{
		subject: subject,
		lead:    workUnknown,
		cards:   one(kind, title, card.Section{Rows: []card.Row{storeRow(in)}}),
		next:    []card.Intent{card.ReplayInspection, card.ConstitutionalInspection},
	}
}

func storeRow(in *Inquiry) card.Row {
	return card.Row{Label: "Store unreadable", Value: sentence(in.Work.Problem), Tone: card.Bad}
}

func (w *Work) open() int { return w.Awaiting + w.Approved + w.Executing }

// workSummary is one sentence on the open actions.
func workSummary(in *Inquiry) string {
	w := &in.Work
	switch {
	case w.Problem != "":
		return workUnknown
	case w.open() == 0:
		return "No action is open."
	}
	states := make([]string, 0, 3)
	note := func(n int, singular, plural string) {
		if n == 0 {
			return
		}
		if len(states) == 0 {
			states = append(states, count(n, "action ", "actions ")+agree(n, singular, plural))
		} else {
			states = append(states, count(n, singular, plural))
		}
	}
	note(w.Awaiting, "waits for a decision", "wait for a decision")
	note(w.Approved, "is approved but not yet run", "are approved but not yet run")
	note(w.Executing, "is running", "are running")
	return series(states) + "."
}

// what names a job by its current step, where the viewer may see that.
func (j *Job) what() string {
	if j.Summary == "" {
		return sentence(j.Capability)
	}
	return sentence(j.Summary)
}

func (in *Inquiry) lapses(j *Job) string {
	switch {
	case j.ExpiresAt == 0:
		return ""
	case j.ExpiresAt <= in.Now:
		return "Its time has run out."
	}
	return "Expires in " + span(j.ExpiresAt-in.Now) + "."
}

// origin says who asked and where, unless that is the viewer, here.
func (in *Inquiry) origin(j *Job) string {
	switch {
	case j.Requester == "":
		return ""
	case j.Channel != in.Viewer.Channel:
		return "Asked by " + j.Requester + " in channel " + j.Channel + "."
	case j.Requester != in.Viewer.Principal:
		return "Asked by " + j.Requester + "."
	}
	return ""
}

// jobRow says what a job is, where it stands and why.
func (in *Inquiry) jobRow(j *Job) card.Row {
	var stands, lapses string
	var tone card.Tone
	switch j.State {
	case card.AwaitingLich:
		stands, lapses, tone = "Waits for a decision.", in.lapses(j), card.Warning
		if j.Review != "" {
			stands = "Waits for review " + j.Review + "."
		}
	case card.Approved:
		stands, lapses, tone = "Waits to be run.", in.lapses(j), card.Warning
	case card.Executing:
		stands = "Running."
		if j.Steps > 1 {
			stands = "At step " + strconv.Itoa(min(j.StepsDone+1, j.Steps)) + " of " + strconv.Itoa(j.Steps) + "."
		}
	default:
		stands, tone = card.Status(j.State, j.Outcome)
		stands = upperFirst(stands) + ", " + in.ago(j.UpdatedAt) + "."
	}
	return card.Row{Label: j.ID, Value: sentences(j.what(), stands, sentence(j.Detail), in.origin(j), lapses), Tone: tone}
}

// jobRows lists the jobs that are in state, or all of them if it is empty.
func (in *Inquiry) jobRows(jobs []Job, state card.State) []card.Row {
	var rows []card.Row
	for i := range jobs {
		if state == "" || jobs[i].State == state {
			rows = append(rows, in.jobRow(&jobs[i]))
		}
	}
	return rows
}

// afterWork is what to read after a report on work: the queue, if it holds any.
func afterWork(in *Inquiry, then ...card.Intent) []card.Intent {
	if in.Work.Awaiting == 0 {
		return then
	}
	return append([]card.Intent{card.PendingApprovals}, then...)
}
