package view

import "github.com/ancientos/ancient/wasm/card"

// MarkRechecking rewords the reply about an action that has been told to run. The
// action stays approved until its first recheck ends, and needs no second Run.
func MarkRechecking(reply *card.Reply) {
	const standing = "Approved, and being rechecked before it runs"
	reply.Narration = standing + "."
	if c := card.Find[*card.Action](reply.Cards); c != nil {
		c.Status, c.RunCommand = "being rechecked", ""
		c.Header = card.NewHeader(card.KindAction, c.Title, actionText(c, standing))
	}
}
