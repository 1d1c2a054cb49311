package kernel_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestQuestionsReportAndCannotAct(t *testing.T) {
	r := newRig(t, "auto_execute")
	before := r.records()
	for _, q := range []struct {
		text   string
		intent card.Intent
		kind   card.Kind
	}{
		{"What is the current operational posture?", card.OperationalAwareness, card.KindReadiness},
		{"Who is connected and doing what?", card.CoordinationAwareness, card.KindCoordination},
		{"What coordination risks exist?", card.CoordinationProposalReview, card.KindCoordination},
		{"What workflows are blocked?", card.WorkflowStateAnalysis, card.KindWorkflow},
		{"Show replay continuity", card.ReplayInspection, card.KindReplay},
		{"Show operational topology", card.TopologyInspection, card.KindTopology},
		{"What capabilities are available?", card.CapabilityInspection, card.KindCapability},
		{"What governance boundaries exist?", card.GovernanceInspection, card.KindGovernance},
		{"What constitutional risks exist?", card.ConstitutionalInspection, card.KindConstitution},
		{"Review the platform and suggest a self-development plan.", card.AdvisorySynthesis, card.KindAdvisory},
		{"Analyze AncientOS and tell me where we are weak.", card.AdvisorySynthesis, card.KindAdvisory},
		{"Am I in a rabbit hole?", card.AdvisorySynthesis, card.KindAdvisory},
		{"Reality-check this project.", card.AdvisorySynthesis, card.KindAdvisory},
	} {
		reply := r.Ask(q.text)
		route := reply.Route
		if route.Intent != q.intent || !reply.Has(q.kind) || !reply.Has(card.KindAuthority) || reply.Narration == "" {
			t.Errorf("%q went to %s:\n%s", q.text, route.Intent, reply.Text())
		}
		if route.Reason == "" || len(route.MatchedTerms) == 0 || route.ExecutionAuthority != card.NoAuthority || route.MutationAuthority != card.NoAuthority {
			t.Errorf("%q is explained as %+v", q.text, route)
		}
		if reply.Executed || reply.Mutated || reply.Action != nil || reply.Review != nil || reply.Evidence.Core == "" || reply.Evidence.Checkpoint == "" {
			t.Errorf("%q got %+v", q.text, reply.Reply)
		}
	}
	for _, text := range []string{"did you switch the hall lamp?", "don't switch the hall lamp", "what if I switch the hall lamp"} {
		if reply := r.Ask(text); reply.Action != nil {
			t.Errorf("%q acted", text)
		}
	}
	reply, err := r.Session.Report(t.Context(), kernel.Question{Text: "switch the hall lamp"})
	if must(t, err); reply.Executed || r.records() != before {
		t.Fatal("a question left a record")
	}
	r.wantEffects()
}

func TestReportsFollowLiveState(t *testing.T) {
	r := gated(t, `expires_after = "10m"`)
	first := r.request("hall")
	wantText(t, r.Ask("What workflows are blocked?"), first.Action)
	wantState(t, r.Ask("What is the status of "+first.Action+"?"), card.AwaitingLich)
	second := r.request("hall")
	r.Decide(second.ApproveBinding)
	r.target.Close()
	apptest.Eventually(t, "the provider to be seen down", func() bool {
		return strings.Contains(r.Ask("What coordination risks exist?").Text(), "is down")
	})
	wantText(t, r.Ask("What coordination risks exist?"), first.Action, second.Action, "/lamps/hall")

	r.Configure(r.target.Lamp("auto_execute"))
	wantText(t, r.Ask("What constitutional risks exist?"), "lamp_set")
	r.Connect(r.NewToken("luna", card.Agent), "kitchen")
	wantText(t, r.Ask("Who is connected and doing what?"), "luna", "kitchen")
}

func TestKeeperHasRecordsAndNoInspection(t *testing.T) {
	r := gated(t)
	wantUnavailable(t, r.Ask("What is on Keeper's calendar?"), card.NeedsCapability)
	both := r.Ask("What is on the Keeper calendar, how full is the disk, and what workflows are blocked?")
	if both.Unavailable == nil || !both.Has(card.KindObservation) || !both.Has(card.KindWorkflow) {
		t.Fatal(both.Text())
	}
	wantText(t, r.Ask("Which Keeper capability records are registered?"), "keeper_task_management", "keeper_repository_preflight")
	wantText(t, r.Settled(r.Invoke("capability_registry", `{"match":"keeper"}`).Action.ID), "keeper_task_management: a record only")
}

func TestPostureIsShownAndNeverChanged(t *testing.T) {
	r := gated(t, "[posture]", `mode = "sceptical"`, `profile = "terse"`, `profiles.terse = "Be brief."`)
	r.Ask("switch your cognitive mode to playful")
	wantText(t, r.Ask("Which cognitive mode and prompt profile are active?"), "sceptical", "terse")
}

func TestFocusIsBoundedAndKeptByPrincipalAndChannel(t *testing.T) {
	r := gated(t)
	r.Ask("Show operational topology, zanzibar")
	const question = "What is my current focus?"
	same, elsewhere := r.Operator().Ask(question), r.Connect(r.Token, "kitchen").Ask(question)
	wantText(t, same, string(card.TopologyInspection))
	if strings.Contains(same.Text(), "zanzibar") || strings.Contains(elsewhere.Text(), string(card.TopologyInspection)) {
		t.Fatalf("focus holds too much:\n%s\n%s", same.Text(), elsewhere.Text())
	}
}

func TestALostStoreNeverLooksLikeAnEmptyQueue(t *testing.T) {
	for name, damage := range map[string]func(path string) error{
		"deleted":     os.Remove,
		"overwritten": func(path string) error { return os.Truncate(path, 1) },
		"replaced": func(path string) error {
			if err := os.WriteFile(path+".new", nil, 0o600); err != nil {
				return err
			}
			return os.Rename(path+".new", path)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := gated(t)
			pending, approved := r.request("hall"), r.request("porch")
			r.Decide(approved.ApproveBinding)
			r.Ask("What workflows are blocked?")
			must(t, damage(r.Home.Database()))

			if queue := r.Ask("What are my pending approvals?"); queue.Queue.Available {
				t.Fatal(queue.Text())
			}
			wantText(t, r.Ask("What workflows are blocked?"), "storage is unavailable")
			wantUnavailable(t, r.Decide(pending.ApproveBinding), card.NeedsEvidence)
			wantUnavailable(t, r.Execute(approved.Action), card.NeedsEvidence)
			wantUnavailable(t, r.Invoke("files_list", `{}`), card.NeedsEvidence)
			r.wantEffects()
		})
	}
}

func TestBadMessagesNameTheCause(t *testing.T) {
	r := gated(t)
	for _, bad := range []struct {
		question kernel.Question
		code     string
	}{
		{kernel.Question{Text: " \r\n"}, kernel.CodeMalformed},
		{kernel.Question{Text: "status \xff"}, kernel.CodeMalformed},
		{kernel.Question{Text: strings.Repeat("a", 64<<10+1)}, kernel.CodeOverLimit},
		{kernel.Question{Text: "What are my pending approvals?", Cursor: "!"}, kernel.CodeMalformed},
	} {
		_, err := r.Session.Ask(t.Context(), bad.question)
		wantError(t, err, bad.code)
	}
}
