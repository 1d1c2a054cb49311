package oracle_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
	"github.com/ancientos/ancient/wasm/route"
)

const now = 1_800_000_000

var kinds = map[card.Intent]card.Kind{
	card.OperationalAwareness:       card.KindReadiness,
	card.WorkflowStateAnalysis:      card.KindWorkflow,
	card.CoordinationAwareness:      card.KindCoordination,
	card.CoordinationProposalReview: card.KindCoordination,
	card.TopologyInspection:         card.KindTopology,
	card.ReplayInspection:           card.KindReplay,
	card.CapabilityInspection:       card.KindCapability,
	card.GovernanceInspection:       card.KindGovernance,
	card.ConstitutionalInspection:   card.KindConstitution,
	card.AdvisorySynthesis:          card.KindAdvisory,
}

// calm is a healthy installation with no open work.
func calm(intents ...card.Intent) *oracle.Inquiry {
	ada := card.Viewer{Principal: "ada", Role: card.Operator, Channel: "main"}
	return &oracle.Inquiry{
		Intents: intents, Now: now, Viewer: ada,
		Host: oracle.Host{Version: "1.0", StartedAt: now - 7300, Listen: "127.0.0.1:7000", Loopback: true, Mode: "focused", Profile: "terse"},
		Work: oracle.Work{Recent: []oracle.Job{job("act_00000d", card.Completed, card.OutcomeObserved)}},
		Registry: oracle.Registry{
			Gated: 1, Auto: 1, Records: 1, Adapters: []string{"files"},
			Capabilities: []card.Capability{
				{Name: "files_delete", Description: "Delete a file", Adapter: "files", Mode: card.RequireLich, Phrases: []string{"delete {path}"}},
				{Name: "files_read", Description: "Read a file", Adapter: "files", Mode: card.AutoExecute, ReadOnly: true},
				{Name: "keeper_task_management", Description: "Keeper's tasks"},
			},
		},
		Log:        oracle.Log{Size: 42, Signed: 42, Root: "cm9vdA==", Integrity: oracle.Intact, Starts: 3},
		Providers:  []oracle.Provider{{Name: "files", Adapter: "files"}},
		Peers:      []oracle.Peer{{Viewer: ada, Transport: "cli", Connections: 1, Since: now}},
		Principals: []oracle.Principal{{Name: "ada", Role: card.Operator}, {Name: "luna", Role: card.Agent, Owner: "ada"}},
	}
}

func job(id string, state card.State, outcome card.Outcome) oracle.Job {
	return oracle.Job{
		ID: id, Capability: "files_delete", Requester: "ada", Channel: "main", State: state, Outcome: outcome,
		Summary: "Delete a.txt", Review: "lich_abc123", Steps: 1, UpdatedAt: now - 300, ExpiresAt: now + 600,
	}
}

// troubled has something wrong in every report.
func troubled(intents ...card.Intent) *oracle.Inquiry {
	in := calm(intents...)
	waiting, stranded, lost := job("act_00000a", card.AwaitingLich, ""), job("act_00000b", card.Approved, ""), job("act_00000c", card.Failed, card.OutcomeUnknown)
	stranded.Detail = "plex is down"
	in.Work = oracle.Work{
		Awaiting: 7, Approved: 1, Open: []oracle.Job{waiting, stranded}, Recent: []oracle.Job{lost}, Unknown: []oracle.Job{lost},
		Expiring: []oracle.Job{waiting}, Stranded: []oracle.Job{stranded},
		Conflicts: []oracle.Conflict{{Target: "a.txt", Count: 3, Actions: []string{waiting.ID, stranded.ID}}},
	}
	in.Host.Listen, in.Host.Loopback, in.Host.ConfigProblem = "0.0.0.0:7000", false, "line 3: unknown key"
	in.Registry.Auto, in.Registry.Unavailable, in.Registry.Ungated, in.Registry.UngatedCount = 3, 1, []string{"lamp_set"}, 1
	in.Registry.Capabilities = append(in.Registry.Capabilities,
		card.Capability{Name: "lamp_set", Adapter: "http", Mode: card.AutoExecute, Missing: "provider: the lamp", Remediation: "Plug it in"})
	in.Log.Integrity, in.Log.Problem, in.Log.Crashed, in.Log.Recovered = oracle.Broken, "record 7 was altered", true, []oracle.Job{lost}
	in.Log.Changes = []oracle.Change{{At: now - 900, Summary: "Token luna made"}, {At: now - 10, Summary: "Configuration reloaded"}}
	in.Providers = append(in.Providers, oracle.Provider{Name: "plex", Adapter: "chen", Problem: "refused"}, oracle.Provider{Name: "Discord"})
	in.Peers = append(in.Peers, oracle.Peer{Viewer: card.Viewer{Principal: "luna", Role: card.Agent, Channel: "main"}, Transport: "mcp", Connections: 2, Since: now - 600, Open: 8})
	return in
}

func whole(a oracle.Answer) string {
	text := a.Narration
	for _, c := range a.Cards {
		text += "\n" + c.Head().Title + "\n" + c.Head().Text
	}
	return text
}

func expect(t *testing.T, a oracle.Answer, lead string, facts ...string) {
	t.Helper()
	if !strings.HasPrefix(a.Narration, lead) {
		t.Errorf("narration %q does not begin with %q", a.Narration, lead)
	}
	for _, fact := range facts {
		if !strings.Contains(whole(a), fact) {
			t.Errorf("%q is not in:\n%s", fact, whole(a))
		}
	}
}

func TestReportsFollowTheState(t *testing.T) {
	for _, test := range []struct {
		intent         card.Intent
		calm, troubled string
		facts          []string
	}{
		{card.OperationalAwareness, "All is well with what was checked", "8 things need attention. The log does not verify.", []string{"7 actions wait for a decision and 1 is approved", "Configuration reloaded, just now", "plex is not ready"}},
		{card.WorkflowStateAnalysis, "Nothing is blocked.", "7 actions wait", []string{"Waits for review lich_abc123", "plex is down", "6 not shown", "Outcome unknown, 5 minutes ago"}},
		{card.CoordinationAwareness, "Only you are connected.", "Connected: ada and luna.", []string{"luna: agent on mcp in main for 10 minutes, 2 connections, 8 open actions"}},
		{card.CoordinationProposalReview, "No coordination risk", "3 coordination risks among 8 open actions.", []string{"and 1 more act on a.txt", "lapses in 10 minutes", "cannot go on"}},
		{card.TopologyInspection, "All 10 components are ready.", "3 of 14 components are not ready: Rubick, Zeus and plex.", []string{"Ways in: Discord, cli, mcp", "without TLS"}},
		{card.ReplayInspection, "The evidence log is intact, with 42 records.", "The evidence cannot be relied on", []string{"record 7 was altered", "Restarts: 2.", "with 1 action under way", "act_00000c"}},
		{card.CapabilityInspection, "2 capabilities are ready.", "3 capabilities are ready, and 1 is unavailable.", []string{`Say "delete {path}"`, "Plug it in", "1 more is not shown"}},
		{card.GovernanceInspection, "1 capability needs approval and 1 runs at once, only to read.", "1 capability needs approval and 3 run at once, of which 1 can change things.", []string{"Approval, then Run: files_delete", "changes things: lamp_set", "ada decides"}},
		{card.ConstitutionalInspection, "All 5 constitutional checks pass.", "4 of 5 constitutional checks fail: evidence, outcomes, listener and configuration.", []string{"0.0.0.0:7000", "lamp_set", "line 3"}},
		{card.AdvisorySynthesis, "Nothing that can be measured here is weak.", "10 weak spots. The first to fix: Evidence.", []string{"8 actions wait on a person", "ancient evidence verify", "Strengths"}},
	} {
		t.Run(string(test.intent), func(t *testing.T) {
			expect(t, oracle.Report(calm(test.intent)), test.calm)
			expect(t, oracle.Report(troubled(test.intent)), test.troubled, test.facts...)
		})
	}
}

func TestEveryAnswerEndsWithAuthorityAndASafeQuestion(t *testing.T) {
	router := route.New(card.Vocabulary{})
	for intent, kind := range kinds {
		for _, in := range []*oracle.Inquiry{calm(intent), troubled(intent), {Intents: []card.Intent{intent}}} {
			a := oracle.Report(in)
			if first, last := a.Cards[0].Head(), a.Cards[len(a.Cards)-1].Head(); first.Kind != kind || last.Kind != card.KindAuthority {
				t.Errorf("%s: cards run from %s to %s", intent, first.Kind, last.Kind)
			}
			if a.Next == "" || !strings.HasSuffix(a.Narration, `"`+a.Next+`"`) {
				t.Errorf("%s: %q does not end with %q", intent, a.Narration, a.Next)
			}
			for _, question := range card.Find[*card.Report](a.Cards).Suggestions {
				got := router.Route(question).Intent
				if _, report := kinds[got]; got == intent || !report && got != card.PendingApprovals {
					t.Errorf("%s suggests %q, which routes to %s", intent, question, got)
				}
			}
		}
	}
}

func TestAnUnreadableStoreIsNeverNoWork(t *testing.T) {
	for intent := range kinds {
		in := calm(intent, card.PendingApprovals)
		in.Work = oracle.Work{Problem: "disk I/O error"}
		a := oracle.Report(in)
		for _, claim := range []string{"o action is open", "Nothing is blocked", "No review", "All is well", "No coordination risk", "No action of the last week", "checks pass"} {
			if strings.Contains(whole(a)+a.Workflow, claim) {
				t.Errorf("%s claims %q:\n%s", intent, claim, whole(a))
			}
		}
		expect(t, a, "", "cannot be read")
	}
}

func TestPartsCompose(t *testing.T) {
	in := troubled(card.WorkflowStateAnalysis, card.PendingApprovals, card.WorkflowStateAnalysis)
	in.Readings = []oracle.Reading{
		{Name: "disks", Source: "system adapter", Summary: "The disk is 40% full", Rows: []card.Row{{Label: "/", Value: "40%"}}},
		{Name: "weather", Source: "plugin sky", Problem: "timed out"},
	}
	a := oracle.Report(in)
	expect(t, a, "7 actions wait", "7 reviews are waiting.", "The disk is 40% full.", "Source: system adapter", "Could not read weather: timed out.")
	if len(a.Cards) != 4 {
		t.Errorf("got %d cards, want a workflow, two observations and authority", len(a.Cards))
	}
	in.Intents = nil
	expect(t, oracle.Report(in), "The disk is 40% full.")
}

func TestTopics(t *testing.T) {
	about := func(topic string) oracle.Answer {
		in := calm(card.CapabilityInspection)
		in.Topic, in.Focus = topic, oracle.Focus{Subject: "topology", Intent: card.TopologyInspection}
		return oracle.Report(in)
	}
	state := about(card.TopicKeeperState)
	if u := card.Find[*card.Unavailable](state.Cards); u == nil || u.Requirement != card.NeedsCapability || u.Remediation == "" {
		t.Errorf("Keeper's state is not unavailable with a remedy: %s", whole(state))
	}
	expect(t, state, "Keeper's state cannot be read", "do not authorize")
	expect(t, about(card.TopicKeeperRecords), "The registry shows 1 Keeper capability record.", "Keeper itself was not contacted")
	expect(t, about(card.TopicOntology), "A principal requests", "Capability (3)", "Evidence record (42)")
	expect(t, about(card.TopicPosture), "The cognitive mode is focused and the prompt profile is terse.")
	expect(t, about(card.TopicFocus), "You were last looking at: topology.", "Route class: topology_inspection")
}

func TestTopologyLinksNameOneNodeEach(t *testing.T) {
	in := troubled(card.TopologyInspection)
	in.Providers = append(in.Providers, oracle.Provider{Name: "Lich", Adapter: "store"})
	nodes := card.Find[*card.Report](oracle.Report(in).Cards).Nodes
	names := map[string]int{}
	for _, n := range nodes {
		names[n.Name]++
	}
	for _, n := range nodes {
		for _, name := range slices.Concat(n.Uses, []string{n.Name}) {
			if names[name] != 1 {
				t.Errorf("%d nodes are called %q", names[name], name)
			}
		}
	}
}

func TestAnyWordsStayTextAndTheInquiryIsUntouched(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		odd := rapid.String().Draw(t, "words") + "\x1b[2J\u202e"
		in := troubled()
		for intent := range kinds {
			in.Intents = append(in.Intents, intent)
		}
		in.Host.ConfigProblem, in.Work.Open[0].Summary, in.Peers[1].Principal, in.Providers[1].Name = odd, odd, odd, odd
		in.Readings = []oracle.Reading{{Name: odd, Source: odd, Summary: odd, Rows: []card.Row{{Label: odd, Value: odd}}}}
		before := in.AppendWire(nil)
		first, second := oracle.Report(in), oracle.Report(in)
		if text := whole(first); card.Visible(text) != text {
			t.Fatalf("hidden characters in %q", text)
		}
		if !bytes.Equal(before, in.AppendWire(nil)) || !bytes.Equal(first.AppendWire(nil), second.AppendWire(nil)) {
			t.Fatal("the inquiry changed, or the answer did")
		}
	})
}

func BenchmarkPosture(b *testing.B) {
	in := calm(card.OperationalAwareness)
	b.ReportAllocs()
	for b.Loop() {
		oracle.Report(in)
	}
	answer := oracle.Report(in)
	b.ReportMetric(float64(len(answer.AppendWire(nil))), "encoded-bytes")
}

func TestOnlyAChangeNeedsItsResultChecked(t *testing.T) {
	in := calm(card.AdvisorySynthesis)
	in.Work.Recent[0].Outcome = card.OutcomeReported
	expect(t, oracle.Report(in), "1 weak spot: Unchecked results.")
	in.Work.Recent[0].Capability, in.Work.Recent[0].Review = "files_read", ""
	expect(t, oracle.Report(in), "Nothing that can be measured here is weak.")
}
