package oracle

import (
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// done reports whether what the question is about took place.
func (e *Event) done() bool { return e.State == card.Completed || e.StepsDone }

// wentWrong leaves out what a person stopped.
func (e *Event) wentWrong() bool {
	return e.State == card.StateUnavailable || e.State == card.Failed && e.Outcome != card.OutcomeCancelled
}

// name is a principal as the viewer would say it, inside a sentence.
func (in *Inquiry) name(principal string) string {
	switch principal {
	case "":
		return "someone"
	case in.Viewer.Principal, card.Self:
		return "you"
	}
	return principal
}

// opener is name at the start of a sentence.
func (in *Inquiry) opener(principal string) string {
	name := in.name(principal)
	if name != principal {
		return upperFirst(name)
	}
	return name
}

// tell says who did or asked for what, when, and what came of it.
func (in *Inquiry) tell(e *Event) string {
	if e.Partly {
		return in.outcome(e) + " Some of its steps were done."
	}
	return in.outcome(e)
}

func (in *Inquiry) outcome(e *Event) string {
	who, deed := in.opener(e.Requester)+" ", e.deed()+" "+e.when()
	cause := "."
	if e.Error != "" {
		cause = ": " + sentence(ownWords(e.Error))
	}
	switch {
	case e.UndoneBy != "" && e.done():
		return who + deed + ", and that has since been undone."
	case e.State == card.Completed:
		return who + deed + "."
	case e.done() && e.wentWrong():
		return who + deed + ", but a later step failed" + cause
	case e.done():
		return who + deed + ", but the plan did not finish."
	case e.Outcome == card.OutcomeUnknown:
		return who + "tried to " + deed + ", and it may or may not have taken effect" + cause
	case e.Mended:
		return who + "tried to " + deed + ", and it failed" + cause + " It has succeeded since."
	case e.State == card.StateUnavailable:
		return who + "tried to " + deed + ", and it failed to run" + cause
	case e.wentWrong():
		return who + "tried to " + deed + ", and it failed" + cause
	}
	if e.State == card.AwaitingLich || e.State == card.Executing || sameMinute(e.CreatedAt, e.UpdatedAt) {
		return who + "asked to " + deed + ", " + in.fate(e, "")
	}
	return who + "asked to " + e.deed() + ", " + in.fate(e, " "+e.when())
}

// fate says where a request stands that neither took place nor failed.
func (in *Inquiry) fate(e *Event, when string) string {
	switch {
	case e.State == card.AwaitingLich && in.Viewer.Role == card.Operator:
		return "and " + e.rest() + " has not run: it is waiting for your approval."
	case e.State == card.AwaitingLich:
		return "and " + e.rest() + " has not run: it is waiting for approval."
	case e.State == card.Approved:
		return "and it was approved" + when + " but has not run: it is waiting to be run."
	case e.State == card.Executing:
		return "and it is still running."
	case e.State == card.Expired && e.Decider != "":
		return "and it was approved, but expired" + when + " because nobody ran it."
	case e.State == card.Expired:
		return "but it expired" + when + ", and was never decided."
	case e.State == card.Failed:
		return "but it was cancelled" + when + " after it had begun."
	case e.Outcome == card.OutcomeCancelled:
		return "but it was cancelled" + when + " before it ran."
	}
	declined := "but it was declined"
	if e.Decider != "" {
		declined = "but " + in.name(e.Decider) + " declined it"
	}
	if declined += when; e.Reason != "" {
		return declined + ": " + quoted(e.Reason)
	}
	return declined + "."
}

func (e *Event) rest() string {
	if e.Partly {
		return "the rest"
	}
	return "it"
}

// ownWords drops "sh ended with exit status 1: " from an error, where the program said more. The row keeps it.
func ownWords(failure string) string {
	if status, said, ok := strings.Cut(failure, ": "); ok && said != "" && strings.Contains(status, " ended with exit status ") {
		return said
	}
	return failure
}

func sameMinute(a, b string) bool {
	const minute = len("2006-01-02T15:04")
	return len(a) < minute || len(b) < minute || a[:minute] == b[:minute]
}

func quoted(words string) string { return `"` + sentence(words) + `"` }

func (e *Event) declined() bool {
	return e.State == card.Declined && e.Outcome != card.OutcomeCancelled
}

// device names where a decision came from. The first token has its holder's name, which says nothing.
func (e *Event) device() string {
	if e.Device == "" || e.Device == e.Decider {
		return ""
	}
	return " from " + e.Device
}

// approval says who let an action run, unless that was its requester.
func (in *Inquiry) approval(e *Event) string {
	if e.Decider == "" || e.Decider == e.Requester || e.declined() {
		return ""
	}
	return in.opener(e.Decider) + " approved it" + e.device() + "."
}

// decision answers "who approved that?".
func (in *Inquiry) decision(e *Event) string {
	switch {
	case e.Pruned:
		return "Who decided it was pruned from the record."
	case in.Viewer.Role == card.Observer:
		return "An observer is not told who decided."
	case e.Decider == "" && (e.done() || e.State == card.Executing || e.wentWrong()):
		return "Nobody approved it: " + e.Capability + " ran automatically, without a review."
	case e.Decider == "":
		return "Nobody has approved it."
	}
	verb, device := " approved it", e.device()
	if e.declined() {
		verb = " declined it"
	}
	if device == "" && e.Device != "" {
		device = " with the token named " + e.Device
	}
	return in.opener(e.Decider) + verb + device + "."
}

// purpose gives the requester's own objective.
func (in *Inquiry) purpose(e *Event) string {
	if e.Objective == "" {
		return ""
	}
	return "The reason given for the request was " + quoted(e.Objective)
}

// motive answers "why?" beyond what tell says.
func (in *Inquiry) motive(e *Event) string {
	switch {
	case e.Pruned || in.Viewer.Role == card.Observer:
		return ""
	case e.declined() && e.Reason == "":
		return sentences("No reason was given for declining.", in.purpose(e))
	case e.Objective == "" && !e.wentWrong() && !e.declined():
		return "No reason was given for the request."
	}
	return in.purpose(e)
}

func (e *Event) duration() string {
	length := count(e.Seconds, "second", "seconds")
	if e.Seconds == 0 {
		length = "under a second"
	} else if e.Seconds >= 60 {
		length = span(e.Seconds)
	}
	if e.State.Open() {
		return "It has been open for " + length + "."
	}
	return "It took " + length + "."
}

func (e *Event) reversibility() string {
	switch {
	case e.UndoneBy != "":
		return "It was already undone, by " + e.UndoneBy + "."
	case e.Undoable:
		return `It can be undone: "ancient undo ` + e.ID + `" opens the review.`
	case e.ReadOnly || !e.done() && e.State != card.Failed:
		return "It changed nothing, so there is nothing to undo."
	}
	return "It cannot be undone from here."
}

// status words a state for a row.
func (e *Event) status() (string, card.Tone) {
	if e.UndoneBy != "" {
		return "undone", ""
	}
	return card.Status(e.State, e.Outcome)
}

// historyCard lists events, with a line of text for each.
func historyCard(title string, events []Event, total int) *card.HistoryPage {
	page := &card.HistoryPage{Rows: make([]card.HistoryRow, len(events)), Total: total}
	var text strings.Builder
	for i := range events {
		e, row := &events[i], &page.Rows[i]
		*row = e.HistoryRow
		row.Status, row.Tone = e.status()
		for _, words := range [...]*string{&row.Title, &row.Capability, &row.Requester, &row.Objective, &row.Error, &row.Reason, &row.Decider, &row.Device} {
			*words = card.VisibleLine(*words)
		}
		text.WriteString("- " + upperFirst(strings.TrimPrefix(e.when(), "on ")))
		if row.Requester != "" {
			text.WriteString(", " + row.Requester)
		}
		text.WriteString(": " + sentence(row.Title) + " " + upperFirst(row.Status))
		if cause := row.Error + row.Reason; cause != "" {
			text.WriteString(": " + card.Clip(cause, maxDetail))
		}
		text.WriteString(" (" + row.ID + ")\n")
	}
	if more := total - len(events); more > 0 {
		text.WriteString(count(more, "more is", "more are") + " not shown here.")
	}
	page.Header = card.NewHeader(card.KindHistory, title, strings.TrimSuffix(text.String(), "\n"))
	return page
}
