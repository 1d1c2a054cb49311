package rubick_test

import (
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

func TestAnOverrideCoversOnlyTheDefinitionThatWasSeen(t *testing.T) {
	var saved rubick.Accepted
	var r *rubick.Registry
	restart := func(pin string) {
		r = rubick.New(func(*rubick.Snapshot) {})
		r.KeepAccepted(saved, func(accepted rubick.Accepted) error { saved = accepted; return nil })
		r.Configure(rubick.Config{Overrides: map[string]rubick.Override{
			"lamp": {Mode: card.AutoExecute, ReadOnly: new(true), Release: new(true), Pin: pin},
		}})
	}
	offer := func(provider, hash, wantNote string) {
		t.Helper()
		c := capability("Lamp")
		c.Provider, c.Identity = provider, []adapter.Fact{{Subject: "plugin hash", Value: hash}}
		r.Publish(rubick.Plugins, adapter.Set{Capabilities: []adapter.Capability{c}})
		e, err := r.Snapshot().Lookup("lamp")
		if eased := wantNote == ""; err != nil || (e.Mode == card.AutoExecute) != eased || e.ReadOnly != eased ||
			e.Release != eased || !strings.Contains(e.Note, wantNote) {
			t.Fatalf("%s %s gave %+v, %v", provider, hash, e, err)
		}
	}
	restart("bbb")
	offer("plugin a", "aaa", "has changed")
	restart("")
	offer("plugin a", "aaa", "")
	offer("plugin b", "aaa", "from plugin a to plugin b")
	restart("")
	offer("plugin a", "bbb", "ancient accept Lamp@bbb")
	if _, err := r.Accept([]string{"lamp@ccc"}); err == nil {
		t.Fatal("a definition that is not there was accepted")
	}
	if _, err := r.Accept([]string{"lamp@bbb"}); err != nil {
		t.Fatal(err)
	}
	restart("")
	offer("plugin a", "bbb", "")
	offer("plugin a", "aaa", "has changed")
}
