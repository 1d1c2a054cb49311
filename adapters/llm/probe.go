package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/adapters/internal/call"
)

const (
	// A hosted service's list runs to megabytes, so a model that was found in
	// it is not looked up again for a while.
	relistAfter = time.Minute
	maxList     = 16 << 20
	namesShown  = 5
)

type modelList struct {
	Object string        `json:"object"`
	Data   []listedModel `json:"data"`
}

type listedModel struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases"`
	OwnedBy string   `json:"owned_by"`
	// Status is set by a llama.cpp that routes between models by name.
	Status json.RawMessage `json:"status"`
}

// serves reports whether a request for name would reach this model.
func (l listedModel) serves(name string) bool {
	if l.OwnedBy == "llamacpp" && l.Status == nil {
		return true // it has one model, and ignores the name
	}
	untagged, _, _ := strings.Cut(name, ":")
	// Ollama adds :latest, Gemini lists a prefix, and OpenRouter does not list variants such as :nitro.
	spellings := []string{name, name + ":latest", "models/" + name, untagged}
	return slices.ContainsFunc(append(l.Aliases, l.ID), func(id string) bool {
		return slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(id, spelling) })
	})
}

// probe says why the model would not answer, without spending any tokens.
func (m *model) probe(ctx context.Context) error {
	key, err := m.secrets.Expand(m.apiKey)
	if err != nil {
		return err
	}
	if at := m.listedAt.Load(); at != nil && time.Since(*at) < relistAfter {
		return call.Dial(m.base)(ctx)
	}
	if err := m.findInList(ctx, key); err != nil {
		return m.withoutSecrets(err, key)
	}
	return nil
}

func (m *model) findInList(ctx context.Context, key string) error {
	response, err := m.send(ctx, http.MethodGet, "/models", key, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusServiceUnavailable {
		return refusal(response)
	}
	var list modelList
	err = json.NewDecoder(io.LimitReader(response.Body, maxList)).Decode(&list)
	switch {
	case err != nil || list.Data == nil && list.Object != "list":
		return nil // not every server has a list
	case slices.ContainsFunc(list.Data, func(l listedModel) bool { return l.serves(m.name) }):
		m.listedAt.Store(new(time.Now()))
		return nil
	case m.answered.Load() && m.listedAt.Load() == nil:
		return nil // the name is an alias that the server does not list
	case len(list.Data) == 0:
		return fmt.Errorf("the server has no model %q, nor any other", m.name)
	}
	var names []string
	for _, l := range list.Data[:min(len(list.Data), namesShown)] {
		names = append(names, l.ID)
	}
	if more := len(list.Data) - namesShown; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("the server has no model %q; it has %s", m.name, strings.Join(names, ", "))
}
