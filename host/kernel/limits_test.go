package kernel_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/feed"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestAFloodOfRefusalsIsCounted(t *testing.T) {
	r := gated(t)
	review, agent := r.request("hall"), r.Connect(r.NewToken("bot", card.Agent), "")
	before := r.records()
	for range 300 {
		wantRefusal(t, agent.Decide(review.ApproveBinding), action.Unauthorized)
	}
	if added := r.records() - before; added != 10 {
		t.Fatalf("300 refusals added %d records", added)
	}
	r.restart()
	reply, err := r.Session.Timeline(t.Context(), "")
	must(t, err)
	wantText(t, apptest.Pick(reply), "bot was refused 290 more times: unauthorized")
}

func TestAnAgentHasAByteBudgetAndAnOperatorNone(t *testing.T) {
	r := gated(t, "[limits]", "agent_mib_per_day = 1")
	write := kernel.Invocation{Capability: "files_write", Params: []byte(`{"path":"a.txt","content":"` + strings.Repeat("x", 2<<20) + `"}`)}
	agent := r.Connect(r.NewToken("bot", card.Agent), "")
	for _, user := range []*apptest.User{agent, r.User, r.User} {
		_, err := user.Session.Invoke(t.Context(), write)
		must(t, err)
	}
	_, err := agent.Session.Invoke(t.Context(), write)
	wantError(t, err, kernel.CodeOverLimit)
}

func TestEventsCarryNoBulk(t *testing.T) {
	r := gated(t)
	content := strings.Repeat("a line of the diary\n", 5000)
	r.write("diary.txt", content)
	live, _ := r.Session.Subscribe(-1, func() {})
	read := r.Invoke("files_read", `{"path":"diary.txt"}`)
	write := r.Invoke("files_write", `{"path":"copy.txt","content":`+strconv.Quote(content)+`}`)
	if read.Action.Result != content || write.Review.Partial || write.Review.ApproveBinding == "" {
		t.Fatal("a reply must be whole")
	}
	replayed, _ := r.Operator().Session.Subscribe(0, func() {})
	for _, events := range []*feed.Feed{live, replayed} {
		partial := 0
		for batch := events.Next(nil); len(batch) > 0; batch = events.Next(nil) {
			for _, event := range batch {
				if size := len(event.Card.AppendWire(nil)); size > 8<<10 {
					t.Errorf("the event %q has %d bytes", event.Card.Head().Title, size)
				}
				if review, ok := event.Card.(*card.Review); ok && review.Partial && review.ApproveBinding == "" {
					partial++
				}
			}
		}
		if partial != 1 {
			t.Errorf("%d reviews came as partial, without Approve", partial)
		}
	}
}
