package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/llm"
	"github.com/ancientos/ancient/host/adapter"
)

const (
	key  = "sk-0123456789"
	stop = `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n"
	done = "data: [DONE]\n\n"
)

func content(text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf(`data: {"choices":[{"delta":{"content":%s},"finish_reason":null}]}`+"\n\n", quoted)
}

// standIn returns a model whose server is the handler.
func standIn(t testing.TB, timeout time.Duration, handler http.HandlerFunc) (adapter.Model, adapter.Provider, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	s := llm.Settings{BaseURL: server.URL + "/v1", Model: "tiny", APIKey: "{secret.key}", Timeout: adapter.Duration{Duration: timeout}}
	model, provider, err := llm.New(s, adapter.NewSecrets(map[string]string{"key": key}, nil))
	if err != nil {
		t.Fatal(err)
	}
	return model, provider, server
}

// replier returns a function that has the model read this reply.
func replier(t testing.TB) func(status int, body string) (string, error) {
	replies := make(chan http.HandlerFunc, 1)
	model, _, _ := standIn(t, 0, func(w http.ResponseWriter, r *http.Request) { (<-replies)(w, r) })
	return func(status int, body string) (string, error) {
		replies <- func(w http.ResponseWriter, _ *http.Request) {
			if strings.HasPrefix(body, "{") {
				w.Header().Set("Content-Type", "application/json; charset=utf-8")
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
		return complete(context.Background(), model)
	}
}

func complete(ctx context.Context, model adapter.Model) (text string, err error) {
	err = model.Complete(ctx, "rules", "my key is "+key, func(chunk string) { text += chunk })
	return text, err
}

func TestRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		const want = `{"model":"tiny","messages":[{"role":"system","content":"rules"},{"role":"user","content":"my key is [secret key]"}],"stream":true,"max_tokens":4096}`
		if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+key || string(body) != want {
			t.Errorf("the server got %s %v %s", r.URL, r.Header, body)
		}
		_, _ = io.WriteString(w, content("hi")+stop)
	}))
	defer server.Close()
	for _, path := range []string{"", "/", "/v1", "/v1/ ", "/v1/chat/completions"} {
		s := llm.Settings{BaseURL: server.URL + path, Model: "tiny", APIKey: "{secret.key}"}
		model, _, err := llm.New(s, adapter.NewSecrets(map[string]string{"key": key}, nil))
		if err == nil {
			_, err = complete(t.Context(), model)
		}
		if err != nil {
			t.Errorf("with %q: %v", path, err)
		}
	}
}

func TestWholeAnswers(t *testing.T) {
	reply := replier(t)
	for name, body := range map[string]string{
		"plain":          content("Hel") + content("lo") + stop + done,
		"usage chunk":    `data: {"choices":[],"usage":{},"error":null}` + "\n\n" + content("Hello") + stop,
		"line ends":      strings.NewReplacer("\n", "\r\n", "data: ", "data:").Replace(": ping\n\nevent: message\n" + content("Hello") + stop),
		"reasoning":      `data: {"choices":[{"delta":{"reasoning":"a","reasoning_content":"b","content":null}}]}` + "\n\n" + content("Hello") + stop,
		"list of parts":  `data: {"choices":[{"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"a"}]},{"type":"reasoning","text":"b"},{"type":"text","text":"Hel"}]}}]}` + "\n\n" + content("lo") + stop,
		"whole list":     `{"choices":[{"message":{"content":[{"type":"text","text":"Hel"},{"type":"text","text":"lo"}]},"finish_reason":"stop"}]}`,
		"text with stop": `data: {"choices":[{"delta":{"content":"Hello"},"finish_reason":"stop"}]}`,
		"not streamed":   `{"choices":[{"message":{"content":"<think>a</think>Hello"},"finish_reason":"stop"}]}`,
	} {
		if got, err := reply(200, body); got != "Hello" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestFailures(t *testing.T) {
	reply := replier(t)
	for _, c := range []struct {
		status      int
		body, words string
	}{
		{200, content("Hel"), "broke off"},
		{200, content("Hel") + content("") + done, "broke off"},
		{200, content("Hel") + strings.Replace(stop, "stop", "length", 1), "ran out of tokens"},
		{200, strings.Replace(stop, "stop", "tool_calls", 1), "asked for a tool"},
		{200, strings.Replace(stop, "stop", "content_filter", 1), "content_filter"},
		{200, content("Hel") + `data: {"error":{"message":"out of memory"}}`, "out of memory"},
		{200, content("<think>for ever") + stop, "empty"},
		{200, "data: {nonsense\n\n", "not a chat reply"},
		{200, "data: " + strings.Repeat("x", 2<<20), "too long"},
		{200, "<html>Sign in</html>", "check base_url"},
		{404, `{"error":"model 'tiny' not found"}`, "model 'tiny' not found"},
		{401, `{"error":{"message":"bad key ` + key + `"}}`, "(check api_key under [llm]): bad key [secret"},
		{503, "", "loading"},
		{307, "", "307"},
	} {
		_, err := reply(c.status, c.body)
		adaptertest.WantError(t, err, c.words)
	}
}

func TestChunkingHidesNeitherReasoningNorTheKey(t *testing.T) {
	reply := replier(t)
	rapid.Check(t, func(r *rapid.T) {
		text, body := "<think>a < b</think>1 <th 2 <thinking>c</thinking>"+key+" sk-0 <", ""
		for text != "" {
			n := rapid.IntRange(1, min(12, len(text))).Draw(r, "length")
			body, text = body+content(text[:n]), text[n:]
		}
		if got, err := reply(200, body+stop); got != "1 <th 2 [secret api_key] sk-0 <" {
			r.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestSlowCancelledAndDown(t *testing.T) {
	model, provider, server := standIn(t, 200*time.Millisecond, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}
	})
	_, err := complete(t.Context(), model)
	adaptertest.WantError(t, err, "did not finish within 200ms")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := complete(ctx, model); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
	if err := provider.Probe(t.Context()); err != nil {
		t.Error(err)
	}
	server.Close()
	adaptertest.WantError(t, provider.Probe(t.Context()), "refused")
}

func TestBadSettings(t *testing.T) {
	const base = "http://model.invalid/v1"
	for words, s := range map[string]llm.Settings{
		"base_url: give":           {BaseURL: "model.invalid:11434", Model: "m"},
		"base_url: it cannot hold": {BaseURL: "http://me:pw@model.invalid", Model: "m"},
		"model: name one":          {BaseURL: base},
		"max_tokens: give":         {BaseURL: base, Model: "m", MaxTokens: -1},
		`context: "all"`:           {BaseURL: base, Model: "m", Context: []string{"all"}},
	} {
		_, _, err := llm.New(s, nil)
		adaptertest.WantError(t, err, words)
	}
}

func FuzzStream(f *testing.F) {
	f.Add(content("a<think>b</think>") + stop + done)
	f.Add(`{"error":"x"}`)
	reply := replier(f)
	f.Fuzz(func(t *testing.T, body string) {
		if got, err := reply(200, body); err == nil && strings.TrimSpace(got) == "" {
			t.Error("an empty answer passed")
		}
	})
}
