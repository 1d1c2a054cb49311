package discord

import (
	"slices"

	"github.com/disgoorg/disgo/discord"

	"github.com/ancientos/ancient/wasm/card"
)

// A control's id is a verb, a colon, and a binding, an action's id or a message.
// It holds all that a press needs, so that it still works after a restart.
const (
	verbDecide       = "decide"
	verbDecideAndRun = "start"
	verbRun          = "run"
	verbUndo         = "undo"
	verbAsk          = "ask"
)

// Discord's limits on controls.
const (
	maxControlID = 100
	maxLabel     = 80
	maxButtons   = 5
	maxOptions   = 25
)

func controlID(verb, argument string) string { return verb + ":" + argument }

// buttons are the controls of a review or an action as it stands now.
func buttons(c card.Card, whole bool) []discord.LayoutComponent {
	var row []discord.InteractiveComponent
	switch c := c.(type) {
	case *card.Review:
		if c.State != card.ReviewPending || c.DeclineBinding == "" {
			return endedButtons()
		}
		if whole && c.ReviewKind != card.PlanReview {
			row = append(row, discord.NewSuccessButton("Approve and run", controlID(verbDecideAndRun, c.ApproveBinding)))
		}
		if whole && c.OnApprove == card.OnApproveRecord {
			row = append(row, discord.NewSecondaryButton("Approve", controlID(verbDecide, c.ApproveBinding)))
		}
		row = append(row, discord.NewDangerButton("Decline", controlID(verbDecide, c.DeclineBinding)))
	case *card.Action:
		if c.State == card.Approved {
			row = append(row, discord.NewPrimaryButton("Run", controlID(verbRun, c.ID)))
		}
		if c.Undoable {
			row = append(row, discord.NewSecondaryButton("Undo", controlID(verbUndo, c.ID)))
		}
	}
	return actionRow(row...)
}

func endedButtons() []discord.LayoutComponent {
	return actionRow(
		discord.NewSecondaryButton("Approve", "ended:approve").AsDisabled(),
		discord.NewSecondaryButton("Decline", "ended:decline").AsDisabled(),
	)
}

// actionRow never returns nil, because only an empty list removes a message's controls.
func actionRow(controls ...discord.InteractiveComponent) []discord.LayoutComponent {
	if len(controls) == 0 {
		return []discord.LayoutComponent{}
	}
	return []discord.LayoutComponent{discord.NewActionRow(controls...)}
}

// candidateControls offers a preview's candidates as buttons, or many as a menu.
// One whose message is too long for an id is left out; the card says what to type.
func candidateControls(candidates []card.Candidate) []discord.LayoutComponent {
	var options []discord.StringSelectMenuOption
	offer := func(label, message string) {
		id := controlID(verbAsk, message)
		offered := slices.ContainsFunc(options, func(o discord.StringSelectMenuOption) bool { return o.Value == id })
		if label, _ = cut(card.VisibleLine(label), maxLabel); !offered && length(id) <= maxControlID && len(options) < maxOptions {
			options = append(options, discord.NewStringSelectMenuOption(label, id))
		}
	}
	for _, c := range candidates {
		if len(c.Missing) == 0 || len(c.Missing[0].Choices) == 0 {
			offer(c.Label, c.Message)
			continue
		}
		for _, choice := range c.Missing[0].Choices {
			// The value tells the choices apart, so it is the label that is cut.
			label, _ := cut(c.Label, maxLabel/2)
			offer(label+": "+choice.Value, choice.Message)
		}
	}
	if len(options) > maxButtons {
		return actionRow(discord.NewStringSelectMenu("candidates", "Choose one", options...))
	}
	var row []discord.InteractiveComponent
	for _, option := range options {
		row = append(row, discord.NewSecondaryButton(option.Label, option.Value))
	}
	return actionRow(row...)
}
