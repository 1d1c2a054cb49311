package terminal_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/terminal"
)

var noon = time.Date(2030, 5, 6, 12, 0, 0, 0, time.UTC)

var layout = []card.Part{
	{Field: "params", Label: "Values", Style: card.Exact}, {Field: "diff", Label: "Difference", Style: card.Diff},
	{Field: "undo", Label: "Undo", Style: card.Prose}, {Field: "targets", Label: "Affects", Style: card.Exact},
	{Field: "facts", Label: "Facts", Style: card.Exact},
}

func review(value string) *card.Review {
	return &card.Review{
		Header: card.NewHeader(card.KindReview, "Review", ""),
		ID:     "lich_abc123", Action: "act_abc123", State: card.ReviewPending, Requester: "ada", Channel: "main",
		Objective: "Write a note", PlanHash: "f00d", ExpiresAt: "2030-05-06T15:00:00Z", Effect: "Approving runs nothing.",
		ApproveCommand: "Approve Lich review lich_abc123", DeclineCommand: "Decline Lich review lich_abc123", ApproveBinding: "secret",
		Steps:   []card.PlannedStep{{Summary: "Write a.txt", Capability: "files_write", Params: []card.Param{{Name: "content", Value: value}}}},
		Heading: "Write a.txt", StepLayout: layout,
		Lead: []card.Section{{Rows: []card.Row{{Label: "Objective", Value: "Write a note"}}}},
		Rows: []card.Row{{Label: "Action", Value: "act_abc123"}, {Label: "Expires", At: "2030-05-06T15:00:00Z"}},
	}
}

func TestReviewLayout(t *testing.T) {
	r := review("one\nApprove: rm -rf")
	r.Steps[0].Params = append(r.Steps[0].Params, card.Param{Name: "path", Value: "a.txt"})
	r.Steps[0].Diff, r.Steps[0].Undo = "-old\n+new\n", "None."
	r.Lead = append(r.Lead, card.Section{Title: "Changed: digest", Rows: []card.Row{{Label: "was", Value: "aa"}, {Label: "now", Value: "bb"}}})
	got := strings.Join(terminal.Style{Width: 50, Program: "bin/ancient", Now: noon}.Cards(r), "\n")
	want := `── Review lich_abc123: pending ───────────────────
Write a.txt
  Action     act_abc123
  Expires    Mon 6 May 15:00 (3 hours from now)
  Objective  Write a note

Changed: digest
  was  aa
  now  bb

Step: Write a.txt
  Values
    content:
      │ one
      │ Approve: rm -rf
    path: a.txt
  Difference
    │ -old
    │ +new
  Undo: None.

Approving runs nothing.
Approve: bin/ancient ask "Approve Lich review lich_abc123"
Decline: bin/ancient ask "Decline Lich review lich_abc123"`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestALongValueIsShownExactlyAndFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "first\n" + rapid.StringOfN(rapid.RuneFrom([]rune("ab-  \n世é😀\ufe0f")), 0, 600, -1).Draw(t, "value") + "last"
		width := rapid.IntRange(40, 120).Draw(t, "width")
		var shown strings.Builder
		for _, line := range (terminal.Style{Width: width}).Cards(review(value)) {
			if ansi.StringWidth(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
			if rest, ok := strings.CutPrefix(line, "      │ "); ok {
				shown.WriteString("\n" + rest)
			} else if rest, ok := strings.CutPrefix(line, "      ┆ "); ok {
				shown.WriteString(rest)
			}
		}
		if shown.String() != "\n"+value {
			t.Fatalf("shown %q", shown.String())
		}
	})
}

func TestNoFieldCarriesAControlCharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.String().Draw(t, "words") + "\x1b]0;x\a\r\t\n\u009b\u202e\xff"
		head := func(kind card.Kind) card.Header { return card.Header{Kind: kind, Title: s, Text: s, Warning: s} }
		params := []card.Param{{Name: s, Value: s}}
		action := &card.Action{
			Header: head(card.KindAction), ID: s, Capability: s, State: card.State(s), Result: s, Detail: s, RunCommand: s,
			Steps: []card.StepStatus{{Summary: s, Reported: s + "r", Observed: s, Progress: s}},
		}
		capability := card.Capability{Name: s, Description: s, Adapter: s, Mode: card.Mode(s), Missing: s, Phrases: []string{s}, Schema: `{"properties":{"\u001b":{"enum":["\u001b"]}}}`}
		reply := &card.Reply{Narration: s, Route: card.Route{Intent: card.Intent(s), Reason: s, MatchedTerms: []string{s}}, Cards: []card.Card{
			action,
			&card.HistoryPage{Header: head(card.KindHistory), Rows: []card.HistoryRow{{ID: s, Title: s, Requester: s, Status: s, Error: s, UpdatedAt: s}}},
			&card.Review{
				Header: head(card.KindReview), ID: s, State: card.ReviewPending, Objective: s, Note: s, Effect: s, ExpiresAt: s, ApproveCommand: s, ApproveBinding: "b",
				Heading: s, StepLayout: layout, Lead: []card.Section{{Title: s, Rows: []card.Row{{Label: s, Value: s, At: s}}}},
				Tree:    []card.Folder{{Label: s, Files: []card.FileEffect{{Name: s, Effect: s}}}},
				Changes: []card.Change{{Subject: s, Was: s, Now: s}},
				Steps:   []card.PlannedStep{{Summary: s, Capability: s, Params: params, Facts: params, Via: params, Targets: []string{s}, Diff: s, Undo: s}},
			},
			&card.Report{Header: head("newer"), Summary: s, Suggestions: []string{s}, Sections: []card.Section{{Title: s, Rows: []card.Row{{Label: s, Value: s}}}}},
			&card.Report{Header: head(card.KindModel)}, &card.Refusal{Header: head(card.KindRefusal), Code: s},
			&card.Catalog{Header: head(card.KindCatalog), Capabilities: []card.Capability{capability}},
		}}
		style := terminal.Style{Width: rapid.IntRange(0, 100).Draw(t, "width"), Program: "ancient"}
		lines := append(style.Reply(reply), style.Capability(&capability)...)
		for _, line := range append(lines, terminal.Progress(action), terminal.Fit(s, 30)) {
			if card.VisibleLine(line) != line {
				t.Fatalf("%q reaches the terminal", line)
			}
		}
	})
}

func TestColourAddsNoMeaning(t *testing.T) {
	report := card.NewReport(card.KindReadiness, "Posture", "", card.Section{Rows: []card.Row{{Label: "Log", Value: "Broken", Tone: card.Bad}}})
	plain := strings.Join(terminal.Style{Width: 80}.Cards(report), "\n")
	coloured := strings.Join(terminal.Style{Width: 80, Color: true}.Cards(report), "\n")
	if coloured == plain || ansi.Strip(coloured) != plain || !strings.Contains(plain, "✗ Log") {
		t.Errorf("plain:\n%s\ncoloured:\n%q", plain, coloured)
	}
}

func TestStreamShowsAllOfTheTextHoweverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("abc  \n\x1b世")), 1, 40, -1), 1, 30).Draw(t, "pieces")
		var out strings.Builder
		stream := terminal.Stream{Style: terminal.Style{Width: 60}, Out: &out}
		for _, piece := range pieces {
			stream.Add(piece)
		}
		said := stream.End()
		_, body, _ := strings.Cut(out.String(), "\n")
		bare := strings.NewReplacer("│ ", "", "\n", "")
		if said != strings.Join(pieces, "") || bare.Replace(body) != bare.Replace(card.Visible(said)) {
			t.Fatalf("said %q, shown %q", said, body)
		}
		for line := range strings.Lines(body) {
			if ansi.StringWidth(line) > 60 {
				t.Fatalf("%q is too wide", line)
			}
		}
	})
}

func TestJSONKeepsItsValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.String().Draw(t, "text") + "\u009b\x7f\U000e0041"
		document, _ := json.Marshal(want)
		escaped := terminal.JSON(document)
		var got string
		if err := json.Unmarshal(escaped, &got); err != nil || got != want || card.Visible(string(escaped)) != string(escaped) {
			t.Fatalf("%q decodes to %q, %v", escaped, got, err)
		}
	})
}

func TestShellWordIsOneWord(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs a POSIX shell")
	}
	for _, word := range []string{"", "plain", "two words?", `it's "$HOME" ` + "`x`", `back\slash!`, "a;b&c|d*", "~"} {
		got, err := exec.Command("sh", "-c", "printf '[%s]' "+terminal.ShellWord(word)).Output()
		if err != nil || string(got) != "["+word+"]" {
			t.Errorf("%q became %q, %v", word, got, err)
		}
	}
}
