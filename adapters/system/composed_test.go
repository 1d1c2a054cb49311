package system_test

import (
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestComposedQuestion(t *testing.T) {
	h := apptest.Start(t, "")
	for role, token := range map[card.Role]string{
		card.Operator: h.Token, card.Agent: h.NewToken("luna", card.Agent), card.Observer: h.NewToken("wall", card.Observer),
	} {
		session, err := h.Kernel.Connect(token, "", "test")
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()
		records := h.Kernel.Stats().Records
		reply, err := session.Ask(t.Context(), kernel.Question{Text: "How full is the disk, how much RAM is free, and is anything blocked?"})
		if err != nil {
			t.Fatal(err)
		}
		text, kinds := reply.Narration, map[card.Kind]bool{}
		for _, c := range reply.Cards {
			text, kinds[c.Head().Kind] = text+"\n"+c.Head().Title+"\n"+c.Head().Text, true
		}
		for _, fact := range []string{"% full, with", "Memory is"} {
			if strings.Contains(text, fact) != (role == card.Operator) {
				t.Errorf("%q is wrongly in or not in the %s's answer:\n%s", fact, role, text)
			}
		}
		if role == card.Operator && !strings.Contains(text, "this machine") || !kinds[card.KindWorkflow] {
			t.Errorf("the %s's answer lacks its source or the workflow report:\n%s", role, text)
		}
		if reply.Executed || h.Kernel.Stats().Records != records {
			t.Error("a question ran something or wrote evidence")
		}
	}
}
