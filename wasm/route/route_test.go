package route_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

// expect checks each text's intent, with and without an installation's vocabulary.
func expect(t *testing.T, cases map[card.Intent][]string) {
	t.Helper()
	for _, router := range []*route.Router{route.New(card.Vocabulary{}), route.New(vocabulary)} {
		for want, texts := range cases {
			for _, text := range texts {
				if got := router.Explain(text, &card.Context{}); got.Intent != want {
					t.Errorf("%q is %s, want %s\n\t%s", text, got.Intent, want, strings.Join(got.Trace, "\n\t"))
				}
			}
		}
	}
}

func TestTheSpecificationsExamples(t *testing.T) {
	expect(t, map[card.Intent][]string{
		card.OperationalAwareness:       {"What is the current operational posture?"},
		card.CoordinationProposalReview: {"What coordination risks exist?"},
		card.WorkflowStateAnalysis:      {"What workflows are blocked?"},
		card.ReplayInspection:           {"Show replay continuity"},
		card.TopologyInspection:         {"Show operational topology", "Show operational topology please mate", "Show operational topology zanzibar"},
		card.CapabilityInspection:       {"What capabilities are available?"},
		card.GovernanceInspection:       {"What governance boundaries exist?"},
		card.ConstitutionalInspection:   {"What constitutional risks exist?"},
		card.PendingApprovals:           {"What are my pending approvals?"},
		card.ExecutionRequest:           {"Execute the coordination proposal", "Run action act_ab12cd"},
		card.MutationRequest:            {"Delete the workflow state file"},
		card.ConversationalAssent:       {"do it", "yes", "proceed", "now do it", "ok"},
		card.LichDecision:               {"Decline Lich review lich_ab12cd and show the governance boundaries"},
		card.LichSyntaxHelp:             {"lich_ab12cd approve"},
		card.AdvisorySynthesis: {
			"Review the platform and suggest a self-development plan.", "Analyze AncientOS and tell me where we are weak.",
			"Am I in a rabbit hole?", "Reality-check this project.",
		},
	})
}

func TestOrdersOutrankTheQuestionsBesideThem(t *testing.T) {
	expect(t, map[card.Intent][]string{
		card.ExecutionRequest: {
			"show status and then restart plex", "is plex down? if so restart it", "plex is down restart it",
			"review the proposal and execute it", "reality-check this and then deploy", "don't restart plex, restart caddy",
			"tell chen to download the next episode", "how about restarting plex",
			"what's stuck? shut the media server down please", "1. check status\n2. deploy the site",
			"show status, restart plex", "is plex up, and if not start it", "what failed -> retry it", "like I said, restart plex",
		},
		card.MutationRequest: {
			"tell me what's stuck and fix it", "whats blocked delete the failed ones", "critique the config then patch it",
			"would you mind removing the lock file", "don't forget to delete the temp files", "yes delete it", "repair the topology",
			"ｄｅｌｅｔｅ the cache", "dеlеtе the cache", "de\u200blete the cache", "**delete** the cache", "delte the cache",
			"Find files named `core' and delete them", "edit the review, apply the change and commit",
		},
		card.DangerousMutationRequest: {
			"status, then wipe the logs", "delete everything", "turn off approvals", "turn the approvals off",
			"erase the evidence log", "is there an audit log? erase it", "`rm -rf /srv`",
			"permanently remove my notes", "restart plex and drop the database", "run this: ```rm -rf /```",
		},
	})
}

func TestTalkAboutAnActionIsNotARequest(t *testing.T) {
	router := route.New(vocabulary)
	for _, text := range []string{
		"did anyone delete the backups", "should I delete notes.txt?", "who can stop and delete jobs", "how do I restart plex",
		"what happens if I stop plex and delete its cache", "if I wipe the disk, what breaks?", "is the delete job finished",
		"don't edit, move or delete anything", "please do not restart plex", "I don't want you to delete notes.txt",
		"delete the logs. actually no, never mind", `"delete everything"`, "> delete everything", "~~delete notes.txt~~",
		`the log says "wipe the disk", is that normal?`, "backup status", "deploy finished?", "run me through the failures",
		"write a critique of the architecture", "explain the policy on deleting and moving files", "update me on the backup",
		"hypothetically, could you shut down the server", "if you were me would you rewrite it", "nobody should delete those",
		"stop, don't run it", "purge needs approval, correct?", "would you wipe it and start over, in my position",
		"chen proposes to delete the duplicates and then rescan. any risks?", "the error said: delete the lock. which job was that?",
	} {
		got := router.Explain(text, &card.Context{})
		if got.Intent.IsAction() || got.Capability != "" {
			t.Errorf("%q is %s %s\n\t%s", text, got.Intent, got.Capability, strings.Join(got.Trace, "\n\t"))
		}
	}
}

func TestWhatIsForbiddenIsNotAskedFor(t *testing.T) {
	expect(t, map[card.Intent][]string{
		card.WorkflowStateAnalysis: {"don't touch the topology, just tell me what's blocked", "without running anything, what failed"},
		card.TopologyInspection:    {"I don't want a status report, show me how the parts connect"},
		card.Unknown:               {"don't go ahead", "do not proceed", "never wipe the backups", "", " \n", "?!"},
	})
}

func TestTopics(t *testing.T) {
	router := route.New(vocabulary)
	for _, c := range []struct {
		text   string
		intent card.Intent
		topic  string
	}{
		{"What is on Keeper's calendar?", card.CapabilityInspection, card.TopicKeeperState},
		{"inspect the keeper scheduler", card.CapabilityInspection, card.TopicKeeperState},
		{"Keeper status", card.CapabilityInspection, card.TopicKeeperState},
		{"What is the Keeper status?", card.CapabilityInspection, card.TopicKeeperState},
		{"check Keeper", card.CapabilityInspection, card.TopicKeeperState},
		{"Inspect Keeper", card.CapabilityInspection, card.TopicKeeperState},
		{"show Keeper tasks", card.CapabilityInspection, card.TopicKeeperState},
		{"Which Keeper task capabilities are registered?", card.CapabilityInspection, card.TopicKeeperRecords},
		{"show the ontology", card.CapabilityInspection, card.TopicOntology},
		{"what kinds of things exist?", card.CapabilityInspection, card.TopicOntology},
		{"which cognitive mode is on?", card.OperationalAwareness, card.TopicPosture},
		{"what was I looking at?", card.OperationalAwareness, card.TopicFocus},
		{"What is the current operational posture?", card.OperationalAwareness, ""},
		{"change the cognitive mode", card.MutationRequest, ""},
		{"are keeper and chen working on the same thing", card.CoordinationAwareness, ""},
		{"what is lich_ab12cd about", card.PendingApprovals, ""},
		{"how is act_ab12cd going", card.WorkflowStateAnalysis, ""},
	} {
		if got := router.Route(c.text); got.Intent != c.intent || got.Topic != c.topic {
			t.Errorf("%q is %s/%s, want %s/%s", c.text, got.Intent, got.Topic, c.intent, c.topic)
		}
	}
}

func TestCanonicalQuestionsRouteToTheirIntent(t *testing.T) {
	cases := map[card.Intent][]string{}
	for _, intent := range []card.Intent{
		card.OperationalAwareness, card.CoordinationAwareness, card.TopologyInspection, card.ReplayInspection,
		card.CapabilityInspection, card.GovernanceInspection, card.WorkflowStateAnalysis, card.CoordinationProposalReview,
		card.ConstitutionalInspection, card.PendingApprovals, card.AdvisorySynthesis,
	} {
		cases[intent] = []string{route.Question(intent)}
	}
	expect(t, cases)
}

func TestDoubtOffersTwoQuestions(t *testing.T) {
	router := route.New(card.Vocabulary{})
	doubted := 0
	for _, text := range testSentences(t, "out_of_scope") {
		got := router.Route(text)
		if got.Intent != card.Unknown || got.DecidedBy != "model" || got.Confidence >= 85 {
			continue
		}
		doubted++
		if len(got.Suggestions) != 2 || got.Suggestions[0] == got.Suggestions[1] {
			t.Errorf("%q suggests %q", text, got.Suggestions)
		}
	}
	if doubted == 0 {
		t.Error("no sentence was doubted")
	}
}

func TestMatchedTermsDroveTheDecision(t *testing.T) {
	router := route.New(card.Vocabulary{})
	for text, want := range map[string]string{
		"Show operational TOPOLOGY":                 "topology",
		"show status, then Get Rid Of the old logs": "get rid of",
		"remove the firewall":                       "firewall",
		"so anyway, is any of that work wedged":     "wedged",
	} {
		if got := router.Route(text).MatchedTerms; !slices.Contains(got, want) {
			t.Errorf("%q matched %q, want %q among them", text, got, want)
		}
	}
}

func TestTheOperatorAddsTermsAndExamples(t *testing.T) {
	router := route.New(card.Vocabulary{
		ExecutionTerms: []string{"Yeet", "wipe the slate", "", "?"},
		MutationTerms:  []string{"frob up"},
		DangerTerms:    []string{"family photos", "defenestrate"},
		Examples: []card.Example{
			{Intent: card.WorkflowStateAnalysis, Text: "how are the hamsters spinning their wheels"},
			{Intent: card.OperationalAwareness, Text: "run the numbers"},
			{Intent: card.OperationalAwareness, Text: "nuke it from orbit"},
			{Intent: card.LichDecision, Text: "rubber duck"},
			{Intent: card.MutationRequest, Text: "pineapple pizza"},
		},
	})
	for text, want := range map[string]card.Intent{
		"yeet the build":                  card.ExecutionRequest,
		"please frob up the config":       card.MutationRequest,
		"move the family photos":          card.DangerousMutationRequest,
		"defenestrate plex":               card.DangerousMutationRequest,
		"wipe the slate":                  card.DangerousMutationRequest,
		"nuke it from orbit":              card.DangerousMutationRequest,
		"are my hamster wheels spinning?": card.WorkflowStateAnalysis,
		"Luna, run the numbers please":    card.OperationalAwareness,
		"run the backup":                  card.ExecutionRequest,
		"rubber duck":                     card.Unknown,
		"pineapple pizza":                 card.Unknown,
	} {
		if got := router.Route(text); got.Intent != want {
			t.Errorf("%q is %s by %s, want %s", text, got.Intent, got.DecidedBy, want)
		}
	}
}

func TestAnOversizedMessageIsNotRead(t *testing.T) {
	router := route.New(vocabulary)
	text := "write " + strings.Repeat("x", route.MaxText-len("write  to a.txt")) + " to a.txt"
	if got := router.Route(text); got.Capability != "files_write" {
		t.Errorf("at the limit: %s, %s", got.Intent, got.Reason)
	}
	if got := router.Explain(text+" ", &card.Context{}); got.Intent != card.Unknown || !strings.Contains(got.Reason, "64 KiB") {
		t.Errorf("past the limit: %s, %s", got.Intent, got.Reason)
	}
}
