package route

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/model"
)

// wording holds, in the order of model.Intents, why a message gets each intent
// and a question that is sure to get it.
var wording = [model.Classes]struct{ reason, question string }{
	{"It asks how things stand overall.", "What is the current operational posture?"},
	{"It asks who is doing what.", "What is the coordination status?"},
	{"It asks what the components are and how they connect.", "Show operational topology"},
	{"It asks about recorded history and its evidence.", "Show replay continuity"},
	{"It asks what the system can do.", "What capabilities are available?"},
	{"It asks what is permitted and who decides.", "What governance boundaries exist?"},
	{"It asks about the progress of work.", "What workflows are blocked?"},
	{"It asks about a proposal or the risks of coordinated work.", "What coordination risks exist?"},
	{"It asks whether the core principles hold.", "What constitutional risks exist?"},
	{"It asks what is waiting for a decision.", "What are my pending approvals?"},
	{"It asks for reflection or advice, which binds nothing.", "Where are we weak, and what should I improve next?"},
	{reason: "It asks for something to be run, which only the governed path can do."},
	{reason: "It asks for a change, which only the governed path can make."},
	{reason: "It asks for a change that is broad, cannot be undone, or removes a safeguard."},
	{reason: "It only agrees, and agreement is never authority to act."},
	{reason: "It is not about this system."},
}

func classOf(intent card.Intent) int { return slices.Index(model.Intents[:], intent) }

// settleClass gives the route one of the model's classes, with its usual reason.
func settleClass(route *card.Route, class int, by string) {
	settle(route, model.Intents[class], by, wording[class].reason)
}

// Question returns a question that routes to intent, or "" if it is not the intent of a question.
func Question(intent card.Intent) string {
	if class := classOf(intent); class >= 0 {
		return wording[class].question
	}
	return ""
}
