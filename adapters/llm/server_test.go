package llm_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/llm"
	"github.com/ancientos/ancient/host/adapter"
)

func TestAServerThatWantsMaxCompletionTokensGetsIt(t *testing.T) {
	var refused atomic.Int32
	model, _, _ := standIn(t, 0, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.HasSuffix(string(body), `"stream":true,"max_completion_tokens":4096}`) {
			_, _ = io.WriteString(w, content("hi")+stop)
			return
		}
		refused.Add(1)
		http.Error(w, `{"error":{"message":"max_tokens is not supported: use 'max_completion_tokens'"}}`, http.StatusBadRequest)
	})
	for range 2 {
		if got, err := complete(t.Context(), model); got != "hi" || refused.Load() != 1 {
			t.Errorf("got %q, %v, after %d refusals", got, err, refused.Load())
		}
	}
}

func TestProbeLooksForTheModel(t *testing.T) {
	const ollama = `{"object":"list","data":[{"id":"llama3.2:latest","owned_by":"library"},{"id":"qwen3:8b","owned_by":"library"}]}`
	const router = `{"data":[{"id":"a","aliases":["b"],"owned_by":"llamacpp","status":{"value":"unloaded"}}]}`
	for _, c := range []struct {
		model      string
		status     int
		list, want string
	}{
		{"llama3.2", 200, ollama, "<nil>"},
		{"Qwen3:8B", 200, ollama, "<nil>"},
		{"qwen3", 200, ollama, `no model "qwen3"; it has llama3.2:latest, qwen3:8b`},
		{"llama3.2:1b", 200, ollama, "no model"},
		{"llama3.2", 200, `{"object":"list","data":null}`, "nor any other"},
		{"anything", 200, `{"data":[{"id":"tiny.gguf","owned_by":"llamacpp"}]}`, "<nil>"},
		{"b", 200, router, "<nil>"},
		{"anything", 200, router, "no model"},
		{"maker/big:nitro", 200, `{"data":[{"id":"maker/big"}]}`, "<nil>"},
		{"flash", 200, `{"data":[{"id":"models/flash"}]}`, "<nil>"},
		{"any", 404, `{"error":"no such path"}`, "<nil>"},
		{"any", 503, `{"error":{"message":"Loading model"}}`, "loading"},
		{"any", 401, `{"error":{"message":"bad key ` + key + `"}}`, "bad key [secret"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet || r.URL.Path != "/v1/models" || r.Header.Get("Authorization") != "Bearer "+key {
				t.Errorf("the server got %s %s", r.Method, r.URL)
			}
			http.Error(w, c.list, c.status)
		}))
		_, provider, err := llm.New(llm.Settings{BaseURL: server.URL, Model: c.model, APIKey: key}, adapter.NewSecrets(nil, nil))
		if err == nil {
			err = provider.Probe(t.Context())
		}
		if server.Close(); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s in %s: got %v, want %s", c.model, c.list, err, c.want)
		}
	}
}

func TestAnUnlistedNameThatAnswersIsReady(t *testing.T) {
	model, provider, _ := standIn(t, 0, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, `{"data":[{"id":"tiny-2026-01"}]}`)
			return
		}
		_, _ = io.WriteString(w, content("hi")+stop)
	})
	adaptertest.WantError(t, provider.Probe(t.Context()), "no model")
	if _, err := complete(t.Context(), model); err != nil {
		t.Fatal(err)
	}
	if err := provider.Probe(t.Context()); err != nil {
		t.Error(err)
	}
}
