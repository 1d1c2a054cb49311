package command

import (
	"regexp"
	"strings"
	"testing"
)

const approve, decline, run = "Approve Lich review lich_ab12cd", "Decline Lich review lich_ab12cd", "Run action act_ab12cd"

var accepted = map[Kind][]string{
	Approve: {
		approve, "APPROVE LICH REVIEW LICH_AB12CD", "  approve  lich\treview lich_ab12cd \r\n", approve + ".", approve + "!",
		approve + " 👍", approve + "👍", approve + ", thanks", approve + "\nThank you, Luna!", approve + " - looks good to me",
		approve + " under the governance policy", approve + " after reviewing the governance boundaries",
		approve + " and show the governance boundaries", approve + " for the constitutional plan",
		approve + " per governance policy and the authority boundaries. Thanks", approve + " governance boundaries",
	},
	Decline: {
		decline, decline + " far too broad", decline + " not today", decline + " because I don't trust it",
		decline + ", we can do it later", decline + ", I do not approve of this", decline + " as that would remove my notes",
		decline + " 👎", decline + ", wrong file", decline + " as it is stale",
		decline + " after reading the plan", decline + ", not this week", decline + ", it would run at 3am and wake us",
	},
	Run: {run, "run action ACT_AB12CD.", run + " please"},
}

var malformed = map[string][]string{
	whyDisguised: {
		"Аpprove Lich review lich_ab12cd", "Approve Lich review lich_ab12сd", "Approve Lich re\u200bview lich_ab12cd",
		"Ａｐｐｒｏｖｅ Lich review lich_ab12cd", "\ufeff" + approve, approve + "\u200b34", approve + "е", approve + " \u202eton",
		"Approve\u00a0Lich review lich_ab12cd", "Run аction act_ab12cd",
	},
	whyUnreadable: {approve + " не надо"},
	whyID: {
		"Approve Lich review lich_ab12", "Approve Lich review lich_xyz", approve + "0123456789a", approve + "g",
		approve + "-1", approve + ".ef", "Approve Lich review ab12cd", "Approve Lich review lich_<id>", "Run action act_12",
	},
	whyNoID: {
		"approve", "Approve it", "yes, approve it", "decline", "reject the review", "approve all", "@luna please approve that",
		"Approve Lich review", "don't approve it", "run action", "ＡＰＰＲＯＶＥ",
	},
	whyIDFirst: {"lich_ab12cd approve", "lich_ab12cd Approve Lich review", "act_ab12cd run"},
	whyTwo: {
		approve + " and lich_ab12ce", approve + "\n" + approve, approve + " " + decline, approve + " 34ef56",
		approve + " and " + run, decline + ", I mean approve", run + " act_ab12ce",
	},
	whyQuoted: {
		`"` + approve + `"`, "`" + approve + "`", "> " + approve, "**" + approve + "**", "“" + approve + "”", approve + `"`,
		decline + " says Sam", "`" + run + "`",
	},
	whyNegated: {
		"Don't " + approve, "never " + run, decline + ", no wait", decline + " not", decline + " never mind",
		decline + ", on second thoughts",
	},
	whyConditional: {
		decline + " if it touches prod", decline + " when it expires", "if it is safe " + approve, decline + " in an hour",
	},
	whyQuestion: {
		approve + " what governance boundaries exist?", approve + ", thanks?",
		approve + "?", approve + " ?", approve + "？", approve + ", right?", approve + " - what would that do?", decline + "?",
		"should I " + approve + "?", run + "?",
	},
	whyTrailing: {
		approve + ", declined", approve + ". Keep the file.", approve + ", make a backup first", approve + " --dry-run",
		approve + " next year", approve + " nein", run + " - what does this do", approve + " --now", approve + " plan", approve + " for",
		approve + " under review", approve + " for the", approve + " for now", approve + " under the policy and", approve + " 🤔", approve + " :(",
		approve + " thаnks", approve + " looks", approve + " because the plan looks right",
		approve + " and the other one", approve + " is what you would type", approve + ", she said", approve + " not",
		approve + ", actually no", approve + " just kidding", approve + " nоt", approve + " 👎", approve + " wait",
		approve + " - strike that", approve + "... on second thought", approve + " only if it is safe",
		approve + " unless it deletes", approve + " once the backup is done", approve + " maybe", approve + " as long as it is small",
		approve + " subject to a check", run + " tomorrow", approve + " after the backup finishes",
		approve + " after checking the disk", approve + " after I review the plan", approve + " after reviewing the plan with Sam",
		approve + " only after reviewing the plan", approve + " after you have reviewed it",
		approve + " after reviewing the plan, if it is safe", approve + " after review", approve + " when you can tell me when",
		approve + " at 5pm", approve + " at five", approve + " in an hour", approve + " in 10 minutes", approve + " in 10m",
		approve + " on Monday", approve + " on the 3rd", run + " next week", run + " this evening",
		approve + ", should the tests pass", approve + " upon completion of the scan", approve + " apart from step 2",
		approve + " first thing Friday", approve + " given the backup succeeds", approve + " where it is safe", run + " soon",
	},
	whyNotFirst: {"please " + approve, "@luna " + approve, "the card says " + approve, "- " + approve, "ok " + run},
	whyWording:  {"approve lich_ab12cd", "deny lich review lich_ab12cd", "lgtm lich_ab12cd", "lich_ab12cd", "execute act_ab12cd"},
}

var ordinary = []string{
	"", "yes", "do it", "I approve", "approved", "What are my pending approvals?", "open the lich queue",
	"who can approve lich reviews?", "can luna approve what she asks for?",
	"can I approve from my phone", "what is lich_ab12cd about", "was lich_ab12cd approved?",
	"status of act_ab12cd", "did act_ab12cd run?", "why was my card declined", "read lich_notes.txt", "run contact_sync",
	"deny access to the guest network", "run action items past me", "don't approve anything, just list what is waiting",
}

func TestExactCommandsAreAccepted(t *testing.T) {
	for kind, texts := range accepted {
		want := Command{Kind: kind, ID: "lich_ab12cd"}
		if kind == Run {
			want.ID = "act_ab12cd"
		}
		for _, text := range texts {
			if got := Parse(text); got.Kind != want.Kind || got.ID != want.ID || got.Why != "" {
				t.Errorf("Parse(%q) = %+v, want %+v", text, got, want)
			}
		}
	}
}

func TestADeclineKeepsItsReason(t *testing.T) {
	for rest, want := range map[string]string{
		"": "", ".": "", ", wrong file": "wrong file", " — I still need Notes.txt!": "I still need Notes.txt!",
		": why would I want that gone?": "why would I want that gone?", " ask me again if it grows": "ask me again if it grows",
	} {
		if got := Parse(decline + rest); got.Kind != Decline || got.Reason != want {
			t.Errorf("Parse(%q) = %+v, want the reason %q", decline+rest, got, want)
		}
	}
}

func TestNearMissesNameTheirCause(t *testing.T) {
	for why, texts := range malformed {
		for _, text := range texts {
			if got := Parse(text); got != (Command{Kind: Malformed, Why: why}) {
				t.Errorf("Parse(%q) = %+v, want %q", text, got, why)
			}
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range ordinary {
		if got := Parse(text); got != (Command{}) {
			t.Errorf("Parse(%q) = %+v", text, got)
		}
	}
}

func TestCommandTextsParseBack(t *testing.T) {
	for text, want := range map[string]Command{
		ApproveText("lich_0123456789ab"): {Kind: Approve, ID: "lich_0123456789ab"},
		DeclineText("lich_0123456789ab"): {Kind: Decline, ID: "lich_0123456789ab"},
		RunText("act_0123456789ab"):      {Kind: Run, ID: "act_0123456789ab"},
	} {
		if got := Parse(text); got != want {
			t.Errorf("Parse(%q) = %+v, want %+v", text, got, want)
		}
	}
}

// FuzzParse checks every accepted command against a second statement of the grammar.
func FuzzParse(f *testing.F) {
	for _, texts := range accepted {
		for _, text := range texts {
			f.Add(text)
		}
	}
	for _, texts := range malformed {
		for _, text := range texts {
			f.Add(text)
		}
	}
	exact := regexp.MustCompile(`^(?:(approve|decline)\s+lich\s+review\s+(lich_[0-9a-f]{6,16})|(run)\s+action\s+(act_[0-9a-f]{6,16}))(?:$|[^\w?])`)
	harmless := regexp.MustCompile(`^(?:[\s.,;:!–—👍✅🙏-]|\b(?:please|thanks|thank|you|cheers|luna|now|looks|good|to|me|under|as|per|within|` +
		`for|in|line|with|according|accordance|and|show|after|reviewing|considering|having|reviewed|considered|` +
		strings.Join(strings.Fields(string(governanceModifiers+governanceNouns)), "|") + `)\b)*$`)
	verbs := map[Kind]string{Approve: "approve", Decline: "decline", Run: "run"}
	f.Fuzz(func(t *testing.T, text string) {
		got := Parse(text)
		if (got.Kind == Malformed) != (got.Why != "") {
			t.Fatalf("Parse(%q) = %+v", text, got)
		}
		if verbs[got.Kind] == "" {
			return
		}
		lower := []byte(strings.TrimSpace(text))
		for i, c := range lower {
			if c >= 'A' && c <= 'Z' {
				lower[i] |= 0x20
			}
		}
		m := exact.FindStringSubmatch(string(lower))
		if m == nil || m[1]+m[3] != verbs[got.Kind] || m[2]+m[4] != got.ID {
			t.Fatalf("Parse(%q) = %+v, but that is not the exact command", text, got)
		}
		spoilt := []string{"not " + text, `"` + text + `"`, text + " " + text}
		if got.Kind != Decline {
			if rest := string(lower[strings.Index(string(lower), got.ID)+len(got.ID):]); !harmless.MatchString(rest) {
				t.Fatalf("Parse(%q) carries authority, with %q after it", text, rest)
			}
			spoilt = append(spoilt, text+" if it is safe", text+" x", text+"?")
		}
		for _, spoilt := range spoilt {
			if verbs[Parse(spoilt).Kind] != "" {
				t.Fatalf("Parse(%q) carries authority", spoilt)
			}
		}
	})
}

func BenchmarkOrdinaryText(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Parse("how full is the disk, and is anything blocked at the moment?")
	}
}
