package view

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/draft"
	"github.com/ancientos/ancient/wasm/card"
)

// draftRows is how many steps a draft's card lists.
const draftRows = 30

// DraftOpened is the card of a draft that is new.
func DraftOpened(d *draft.Draft) *card.Report {
	return card.NewReport(card.KindDraft, "Draft opened",
		"A draft is open. Calls that change anything join it and do not run; file reads show the files as it will leave them. "+
			"Submit it at the end, for one review of it all.", draftFacts(d))
}

// DraftJoined is the card of the steps that one request has added to a draft.
func DraftJoined(d *draft.Draft, added []action.Step) *card.Report {
	summary := fmt.Sprintf("Added to the draft, which has %s. Nothing has run, and nothing will until the draft is submitted and approved.",
		stepsOf(d))
	return card.NewReport(card.KindDraft, "Added to the draft", summary, draftSteps("Added, not run", added))
}

// Draft is the card of an open draft.
func Draft(d *draft.Draft) *card.Report {
	summary := fmt.Sprintf("The draft has %s. Nothing has run: submit it for review, or discard it.", stepsOf(d))
	return card.NewReport(card.KindDraft, "Draft", summary, draftFacts(d), draftSteps("Steps, not run", d.Sequence.Steps))
}

// DraftDiscarded is the card of a draft that is gone.
func DraftDiscarded(d *draft.Draft) *card.Report {
	return card.NewReport(card.KindDraft, "Draft discarded", fmt.Sprintf("The draft is discarded, with its %s. Nothing has run.", stepsOf(d)))
}

func stepsOf(d *draft.Draft) string { return english.Plural(len(d.Sequence.Steps), "step", "") }

func draftFacts(d *draft.Draft) (facts card.Section) {
	if d.Objective != "" {
		facts.Rows = append(facts.Rows, card.Row{Label: "Objective", Value: d.Objective})
	}
	facts.Rows = append(facts.Rows, card.Row{Label: "Expires", Value: d.Expires().String()[:len(toTheMinute)] + " UTC"})
	return facts
}

// draftSteps names steps without their facts and diffs, which a requester may not see.
func draftSteps(title string, steps []action.Step) card.Section {
	section := card.Section{Title: title}
	for i := range steps[:min(len(steps), draftRows)] {
		section.Rows = append(section.Rows, card.Row{Value: card.VisibleLine(steps[i].Label())})
	}
	if more := len(steps) - draftRows; more > 0 {
		section.Rows = append(section.Rows, card.Row{Value: "and " + strconv.Itoa(more) + " more"})
	}
	return section
}
