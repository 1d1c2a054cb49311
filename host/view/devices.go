package view

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/wasm/card"
)

// Session returns the card of a viewer's session.
func Session(viewer card.Viewer, context *card.Context, configProblem string) *card.Session {
	c := &card.Session{Context: *context, ConfigProblem: card.Visible(configProblem)}
	var t Text
	t.Line(viewer.Principal, " in ", viewer.Channel, ", as ", string(viewer.Role), ".")
	t.Field("", "The last edit of ancient.toml is not in force", c.ConfigProblem)
	c.Header = card.NewHeader(card.KindSession, "Session", t.String())
	return c
}

// Devices lists tokens for the operator who holds current. connected has the ids of those with a session.
func Devices(tokens []access.Token, current *access.Token, connected map[string]bool) *card.Devices {
	c := new(card.Devices)
	var t Text
	for _, token := range tokens {
		device := card.Device{
			Name: token.Name, Principal: token.Principal, Role: token.Role, Current: token.ID == current.ID, Connected: connected[token.ID],
			CreatedAt: action.At(token.Created).String(), Limits: card.VisibleLine(strings.Join(slices.Concat(token.Capabilities, token.Channels), ", ")),
			Revoking: "It is signed out at once, and what it requested or approved is withdrawn.",
		}
		if token.Name == token.Principal {
			device.Revoking = "Every device of " + token.Principal + " is signed out at once, and what they requested or approved is withdrawn."
		}
		row := card.Row{Label: token.Name, Value: string(token.Role) + ", not used yet"}
		if !token.LastUsed.IsZero() {
			device.LastUsed = action.At(token.LastUsed).String()
			row.Value, row.At = string(token.Role)+", last used", device.LastUsed
		}
		c.Devices = append(c.Devices, device)
		t.rows("", []card.Row{row})
	}
	c.Header = card.NewHeader(card.KindDevices, "Devices and agents", t.String())
	return c
}
