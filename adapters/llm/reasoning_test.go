package llm_test

import (
	"io"
	"net/http"
	"testing"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/adapters/adaptertest"
)

func TestReasoningThatTheTemplateOpenedIsNeverEmitted(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		reply := replier(t)
		for range 2 {
			text, body := "Hm, is a < b?\n"+rapid.SampledFrom([]string{"</think>", "</thinking>"}).Draw(r, "tag")+"It is.", ""
			for text != "" {
				n := rapid.IntRange(1, len(text)).Draw(r, "length")
				body, text = body+content(text[:n]), text[n:]
			}
			if got, err := reply(200, body+stop); got != "It is." || err != nil {
				r.Fatalf("got %q, %v", got, err)
			}
		}
	})
}

func TestReasoningThatIsCutShortIsNotEmitted(t *testing.T) {
	got, err := replier(t)(200, content("Hm, first")+`data: {"choices":[{"delta":{},"finish_reason":"length"}]}`)
	if adaptertest.WantError(t, err, "max_tokens under [llm]"); got != "" {
		t.Errorf("emitted %q", got)
	}
}

func TestAModelThatTurnsToUnmarkedReasoningIsNotTrustedAgain(t *testing.T) {
	reply, reasons := replier(t), content("Hm.")+content("</think>Yes")+stop
	for i, c := range []struct{ body, want string }{{content("Yes") + stop, "Yes"}, {reasons, ""}, {content("Yes") + stop, "Yes"}, {reasons, "Yes"}} {
		if got, err := reply(200, c.body); c.want == "" {
			adaptertest.WantError(t, err, "ask again")
		} else if got != c.want || err != nil {
			t.Errorf("answer %d: got %q, %v", i, got, err)
		}
	}
}

func TestAnAnswerStreamsOnceItCannotBeReasoning(t *testing.T) {
	for name, c := range map[string]struct{ earlier, start string }{
		"after its closing tag": {start: content("Hm.</think>")},
		"after both tags":       {start: content("\n<think>Hm.</think>")},
		"after Ollama's field":  {start: `data: {"choices":[{"delta":{"content":"","reasoning":"Hm."}}]}` + "\n\n"},
		"after llama.cpp's":     {start: `data: {"choices":[{"delta":{"reasoning_content":"Hm."}}]}` + "\n\n"},
		"after a plain answer":  {earlier: content("No") + stop},
	} {
		t.Run(name, func(t *testing.T) {
			earlier, seen := make(chan string, 1), make(chan string, 1)
			model, _, _ := standIn(t, 0, func(w http.ResponseWriter, r *http.Request) {
				if len(earlier) > 0 {
					_, _ = io.WriteString(w, <-earlier)
					return
				}
				_, _ = io.WriteString(w, c.start+content("Quite"))
				_ = http.NewResponseController(w).Flush()
				select {
				case text := <-seen:
					if text == "Quite" {
						_, _ = io.WriteString(w, stop)
					}
				case <-r.Context().Done():
				}
			})
			if c.earlier != "" {
				earlier <- c.earlier
				if _, err := complete(t.Context(), model); err != nil {
					t.Fatal(err)
				}
			}
			if err := model.Complete(t.Context(), "", "", func(text string) { seen <- text }); err != nil {
				t.Error(err)
			}
		})
	}
}
