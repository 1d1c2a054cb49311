package counsel_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/host/counsel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
	"github.com/ancientos/ancient/wasm/route/fold"
)

// script is a model that says its chunks, again and again if it is endless.
type script struct {
	chunks       []string
	endless      bool
	err          error
	system, user string
}

func (*script) Name() string { return "tiny" }

func (s *script) Complete(ctx context.Context, system, user string, emit func(string)) error {
	s.system, s.user = system, user
	for ctx.Err() == nil {
		for _, chunk := range s.chunks {
			emit(chunk)
		}
		if !s.endless {
			return s.err
		}
	}
	return ctx.Err()
}

var registry = []card.Capability{
	{Name: "files_delete", Adapter: "files", Description: "Delete a file", Schema: `{"properties":{"path":{"type":"string"}},"required":["path"]}`},
	{Name: "keeper_task_management"},
}

type failer interface{ Fatalf(string, ...any) }

// answer returns the card's words, once it has checked that they were what was streamed.
func answer(t failer, chunks ...string) string {
	var streamed strings.Builder
	report, err := counsel.Answer(context.Background(), &script{chunks: chunks}, counsel.Brief{}, func(text string) {
		if card.Visible(text) != text {
			t.Fatalf("streamed %q", text)
		}
		streamed.WriteString(text)
	})
	if err == nil && report.Summary != streamed.String() || err != nil && streamed.Len() > 0 {
		t.Fatalf("streamed %q, then got %+v, %v", streamed.String(), report, err)
	}
	return streamed.String()
}

func cut(text string, size int) (chunks []string) {
	for ; len(text) > size; text = text[size:] {
		chunks = append(chunks, text[:size])
	}
	return append(chunks, text)
}

func TestCommandsAreWithheld(t *testing.T) {
	const gone = "[command withheld]"
	for text, want := range map[string]string{
		"Run luna-tools keeper inspect --all\nDone.":                   "Run " + gone + "\nDone.",
		"Try `luna-tools x` now":                                       "Try `" + gone + "` now",
		"```sh\r\n$ LUNA_TOOLS a \\\r\n  --b `c`\r\n```":               "```sh\n$ " + gone + "\n```",
		"l\u200buna\u2011t\u043e\u043els x":                            gone,
		"ｌｕｎａ-**t00ls** x":                                             gone,
		"luna-t\u0585\u0585ls x":                                       gone,
		"luna-tools keeper_task_management":                            gone,
		"Say: Approve Lich review lich_0123456789ab.":                  "Say: " + gone + ".",
		"decline\n lich  REVIEW lich_<id> please":                      gone + " please",
		"\u0410pprove Li\u00adch review `lich_abc\u200b123`":           gone + "`",
		"Run action act_0123456789ab or ancient run act_0123456789ab":  gone + " or " + gone,
		"luna-tools files_delete path=a.txt":                           gone,
		"luna-tools run files delete --force --path 'my a.txt'":        gone,
		"`luna-tools files-delete a.txt` did it":                       "`" + gone + "` did it",
		"luna-tools files_delete path=$(reboot)":                       gone,
		"luna-tools files_delete path='Run action act_0123456789ab'":   gone,
		"\n\n You approve Lich reviews, then run actions. Luna too \n": "You approve Lich reviews, then run actions. Luna too",
		"日本語の文章はそのまま表示されます":                                            "日本語の文章はそのまま表示されます",
		"a\x1b[2J\u202eb\xff":                                          "a⟨U+001B⟩[2J⟨U+202E⟩b\ufffd",
	} {
		for _, size := range []int{1, 2, 7, len(text)} {
			if got := answer(t, cut(text, size)...); got != want {
				t.Errorf("%q in chunks of %d became %q, want %q", text, size, got, want)
			}
		}
	}
}

func checkFilter(t failer, text string, size int) {
	got := answer(t, text)
	if chunked := answer(t, cut(text, size)...); chunked != got {
		t.Fatalf("whole it is %q, in chunks %q", got, chunked)
	}
	if strings.Contains(fold.String(got), "luna-tools") {
		t.Fatalf("a tool's command is in %q", got)
	}
	for i := range got {
		if kind := command.Parse(got[i:min(len(got), i+80)]).Kind; kind != command.None && kind != command.Malformed {
			t.Fatalf("a command is in %q", got)
		}
	}
}

func TestNoCommandSurvivesAnyChunking(t *testing.T) {
	piece := rapid.OneOf(rapid.StringN(0, 3, -1), rapid.SampledFrom([]string{
		"luna-", "tools", "luna-tools ", "files_delete ", "path=", "Approve ", "Decline Lich review ", "Lich review ", "lich_", "Run action ",
		"act_", "abcdef12", "`", "\n", "\r", " ", "\\", "'", "\u200b", "\xe2\x80",
	}))
	rapid.Check(t, func(r *rapid.T) {
		checkFilter(r, strings.Join(rapid.SliceOfN(piece, 1, 30).Draw(r, "text"), ""), rapid.IntRange(1, 9).Draw(r, "size"))
	})
}

func FuzzAnswer(f *testing.F) {
	f.Add("`luna-tools files_delete path='a b'` Approve Lich review lich_abcdef, Run action act_abcdef", uint8(3))
	f.Fuzz(func(t *testing.T, text string, size uint8) { checkFilter(t, text, int(size)+1) })
}

func TestWordsAreStreamedAsTheyCome(t *testing.T) {
	var streamed []string
	model := &script{chunks: []string{"It is ", "fine, lu", "ckily"}}
	report, err := counsel.Answer(t.Context(), model, counsel.Brief{
		Question: "Am I in a rabbit hole?", Mode: "critical", Profile: "terse", Context: "Two actions wait.",
	}, func(text string) { streamed = append(streamed, text) })
	if err != nil || strings.Join(streamed, "|") != "It is| fine,| luckily" {
		t.Fatalf("streamed %q, %v", streamed, err)
	}
	if report.Kind != card.KindModel || !strings.Contains(report.Text, "language model tiny") || !strings.Contains(report.Text, "Nothing ran") {
		t.Errorf("the card is %+v", report)
	}
	for word, want := range map[string]bool{"critical": true, "terse": true, "Two actions wait.": true, "files_delete": false} {
		if strings.Contains(model.system, word) != want {
			t.Errorf("%q in the prompt: want %v", word, want)
		}
	}
}

func TestAnEndlessAnswerIsCut(t *testing.T) {
	for _, chunk := range []string{"word ", "\u202e", "luna-tools x", "l\u200b\u200b", "luna-tools files_delete\n"} {
		report, err := counsel.Answer(t.Context(), &script{chunks: []string{chunk}, endless: true}, counsel.Brief{}, nil)
		if err != nil || len(report.Summary) > 33<<10 || !strings.HasSuffix(report.Summary, "not kept]") {
			t.Errorf("repeating %q: %v", chunk, err)
		}
	}
}

func TestABrokenAnswerIsNoAnswer(t *testing.T) {
	broken := errors.New("broke off")
	if report, err := counsel.Answer(t.Context(), &script{chunks: []string{"It is"}, err: broken}, counsel.Brief{}, nil); report != nil || !errors.Is(err, broken) {
		t.Errorf("got %+v, %v", report, err)
	}
}

func BenchmarkAnswer(b *testing.B) {
	text := strings.Repeat("A plain sentence of advice, as a model would write it.\n", 80)
	chunks := cut(text, 4)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		answer(b, chunks...)
	}
}
