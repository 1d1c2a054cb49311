package query

import (
	_ "embed" // the weights

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/model"
)

// Kind is what kind of message a sentence is.
type Kind int

// The kinds, in the order of Kinds.
const (
	Unrelated Kind = iota
	Report         // a question that one of the plain reports answers
	Greeting
	Agreement
	Order
	Look // a request to read something: "show me notes.txt"
	Remark
	Supposition
	History
	Rules
	State
	Health
	Ellipsis // the last question with a change: "and yesterday?"
)

// Tag is the part that a term plays in a question.
type Tag int

// The tags, in the order of Tags.
const (
	Frame     Tag = iota // it only says how the question is put
	Name                 // of a file, a service or a value
	Category             // "file", "service"
	Deed                 // "deleted", "backup"
	Requester            // "did I ask", "did Robin do"
	Decider              // "did I approve"
	Count                // "the last three"
)

// Choice is one decision of a model: its labels take the classes of the table from First on.
type Choice struct {
	First  int
	Labels []string
}

// The choices. A label is also what marks a training template.
var (
	Kinds = Choice{0, []string{
		"unrelated", "report", "greeting", "agreement", "order", "look", "remark", "supposition",
		"history", "rules", "state", "health", "ellipsis",
	}}

	HistoryWants = Choice{0, labels(card.WantList, card.WantCount, card.WantWho, card.WantApprover, card.WantWhen, card.WantWhy,
		card.WantWhether, card.WantFate, card.WantMost, card.WantDuration, card.WantUndo)}
	Extents = Choice{11, []string{"", "latest", "earliest"}}
	Changes = Choice{14, []string{"", "changes"}}

	Standings = Choice{0, labels("", card.Succeeded, card.WentWrong, card.WasDeclined, card.WasApproved, card.WasExpired,
		card.Waiting, card.Running, card.Cancelled, card.Unasked, card.WasUndone)}
	References = Choice{11, []string{"", "refers"}}

	RulesWants = Choice{0, labels(card.WantGate, card.WantUngated, card.WantAbility, card.WantDecider, card.WantValues,
		card.WantDescription, card.WantAvailability, card.WantAccess, card.WantVersion, card.WantExpiry)}

	Tags = Choice{0, []string{"frame", "name", "category", "deed", "requester", "decider", "count"}}
)

func labels[T ~string](values ...T) []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return names
}

func (c Choice) pick(scores *model.Scores) int { return scores.Best(c.First, len(c.Labels)) }

func (c Choice) label(scores *model.Scores) string { return c.Labels[c.pick(scores)] }

// The tables, which build/train writes.
var (
	//go:embed weights/kind.bin
	kindWeights string
	//go:embed weights/history.bin
	historyWeights string
	//go:embed weights/standing.bin
	standingWeights string
	//go:embed weights/rules.bin
	rulesWeights string
	//go:embed weights/tag.bin
	tagWeights string
)

func weigh(weights string, features []model.Feature) (scores model.Scores) {
	model.Table(weights).Weigh(&scores, features)
	return scores
}
