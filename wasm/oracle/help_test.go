package oracle_test

import (
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
	"github.com/ancientos/ancient/wasm/oracle"
	"github.com/ancientos/ancient/wasm/route"
)

func TestHelp(t *testing.T) {
	router := route.New(card.Vocabulary{})
	for text, want := range map[string]string{
		"LICH_ABC123 approve":                             "Approve Lich review lich_abc123",
		"approve lich_abc123, yes lich_abc123":            "Decline Lich review lich_abc123",
		"Approve Lich review lich_abc123 and lich_def456": "Approve Lich review lich_<id>",
		"Approve Lich review lich_12":                     "Approve Lich review lich_<id>",
		"run act_abc123":                                  "Run action act_abc123",
		"yes":                                             "Approve Lich review lich_<id>",
		"what is the capital of France":                   "?",
	} {
		reply := oracle.Help(router.Route(text), text)
		if reply == nil {
			t.Fatalf("no help for %q", text)
		}
		help := card.Find[*card.Report](reply.Cards)
		if !strings.Contains(help.Text, want) || !strings.Contains(reply.Narration, command.Parse(text).Why) || reply.Executed {
			t.Errorf("%q: want %q and the reason in:\n%s\n%s", text, want, reply.Narration, help.Text)
		}
		for _, suggestion := range help.Suggestions {
			if command.Parse(suggestion).Kind != command.None {
				t.Errorf("%q: the suggestion %q is a command", text, suggestion)
			}
		}
	}
	for _, text := range []string{"Approve Lich review lich_abc123", "status", "delete the file"} {
		if oracle.Help(router.Route(text), text) != nil {
			t.Errorf("%q needs state, yet got help", text)
		}
	}
}
