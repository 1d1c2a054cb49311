package apptest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Target is a stand-in for a service: it keeps the path of each POST that it gets.
type Target struct {
	*httptest.Server

	mu      sync.Mutex
	effects []string
	hook    func(*http.Request)
}

// NewTarget starts a target, which answers a GET with the paths posted so far.
func NewTarget(t testing.TB) *Target {
	target := new(Target)
	target.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = w.Write([]byte(strings.Join(target.Effects(), "\n")))
			return
		}
		target.mu.Lock()
		target.effects = append(target.effects, r.URL.Path)
		hook := target.hook
		target.mu.Unlock()
		if hook != nil {
			hook(r)
		}
	}))
	t.Cleanup(func() {
		target.CloseClientConnections()
		target.Close()
	})
	return target
}

// Effects returns the paths posted so far.
func (t *Target) Effects() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.effects)
}

// AfterEffect has hook called after each effect has landed, and before it is answered.
func (t *Target) AfterEffect(hook func(*http.Request)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hook = hook
}

// Lamp configures the capability lamp_set, which posts to /lamps/{name}, with further settings.
func (t *Target) Lamp(mode string, settings ...string) string {
	return `
[capability.lamp_set]
description = "Switch a lamp"
adapter = "http"
method = "POST"
url = "` + t.URL + `/lamps/{name}"
authority_mode = "` + mode + `"
phrases = ["switch the {name} lamp"]
params.name = { type = "string" }
` + strings.Join(settings, "\n") + "\n"
}
