package plugin_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/plugin/plugintest"
	"github.com/ancientos/ancient/wasm/card"
)

func lamp(output string) []byte { return tiny("lamp", "light the lamp", output) }

func TestOnlyWholePluginsLoad(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	answers := func(want string) func() bool {
		return func() bool {
			got := r.output("lamp", nil)
			if strings.HasPrefix(got, "error") {
				t.Fatalf("the plugin stopped answering: %s", got)
			}
			return got == want
		}
	}
	r.install("lamp", lamp("one"))

	file, err := os.Create(r.path("lamp"))
	r.must(err)
	second := lamp("two")
	for piece := range slices.Chunk(second, len(second)/3+1) {
		contains(t, r.info("lamp").Problem, "incomplete")
		contains(t, r.published.Load().Providers[0].Probe(t.Context()).Error(), "incomplete", "still answers")
		contains(t, r.output("lamp", nil), "one")
		_, err = file.Write(piece)
		r.must(err)
	}
	r.must(file.Close())
	r.eventually("the rewritten file", answers("two"))
	for _, output := range []string{"three", "four"} {
		r.drop("lamp", lamp(output))
		r.eventually("the replacement", answers(output))
	}
	for _, output := range []string{"five", "six", "seven"} {
		r.drop("lamp", lamp(output))
	}
	r.eventually("the last of a burst", answers("seven"))
	if probe := r.published.Load().Providers[0].Probe; probe != nil {
		t.Errorf("the provider still has a problem: %v", probe(t.Context()))
	}

	r.must(os.Remove(r.path("lamp")))
	r.eventually("the removal", func() bool { return r.noticed("lamp was removed") })
	contains(t, r.output("lamp", nil), "not registered")
	contains(t, strings.Join(r.notices, "\n"), "lamp was loaded", "lamp was replaced", "lamp was not loaded")
}

func TestBadFilesLeaveTheLastGoodVersion(t *testing.T) {
	t.Parallel()
	described := func(manifest string) []byte { return plugintest.Tiny(manifest, "bad", nil) }
	corrupt := lamp("bad")
	corrupt[len(corrupt)-1] = 0xff
	for want, module := range map[string][]byte{
		"not a WebAssembly module":      []byte("<html>404</html>"),
		"not a usable module":           corrupt,
		"runs plugins of version 1":     described(`{"ancient": 2, "novelty": true}`),
		`unknown field "authority_mode`: described(`{"ancient": 1, "capabilities": [{"name": "lamp", "authority_mode": "auto_execute"}]}`),
		"may not use $ref":              described(`{"ancient": 1, "capabilities": [{"name": "lamp", "params": {"$ref": "#"}}]}`),
		"while starting":                plugintest.Tiny("", "", plugintest.Recurse),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.install("lamp", lamp("good"))
			contains(t, r.install("lamp", module).Problem, want)
			contains(t, r.output("lamp", nil), "good")

			r.Close()
			r.open()
			contains(t, r.output("lamp", nil), "good")
			<-r.Loaded()
			contains(t, r.published.Load().Plugins[0].Problem, want)
			if kept, _ := os.ReadDir(r.home.Modules()); len(kept) != 1 {
				t.Errorf("%d modules are kept, want only the good one", len(kept))
			}
		})
	}
}

func TestNamesAndPhrasesStayWithTheirPlugin(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.install("zed", lamp("first"))
	r.install("early", tiny("early", "rise early", "early"))
	r.drop("a-name", tiny("lamp", "something else", "thief"))
	r.drop("a-phrase", tiny("other", "Light  the LAMP.", "thief"))
	r.drop("early", lamp("thief"))
	for range 2 {
		contains(t, r.info("a-name").Problem, "zed already has the capability lamp")
		contains(t, r.info("a-phrase").Problem, "zed already has the phrase")
		contains(t, r.info("early").Problem, "zed already has")
		contains(t, r.output("lamp", nil), "first")
		contains(t, r.output("early", nil), "early")
		r.Close()
		r.open()
	}
	r.must(os.Remove(r.path("early")))
	r.must(os.Remove(r.path("a-name")))
	<-r.Loaded()
	r.must(os.Remove(r.path("zed")))
	r.eventually("the freed phrase", func() bool { return r.capability("other").Handler != nil })
}

func TestCapabilitiesAreGatedAndPinned(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	hash := r.install("lamp", lamp("old")).Hash
	old := r.capability("lamp")
	if old.Mode != card.RequireLich || old.Release || old.ReadOnly || old.Adapter != "plugin" {
		t.Errorf("the capability is not gated: %+v", old)
	}
	if !slices.Contains(old.Identity, adapter.Fact{Subject: "plugin hash", Value: hash}) {
		t.Errorf("the identity %v lacks the hash", old.Identity)
	}
	r.install("lamp", lamp("new"))
	if slices.Equal(old.Identity, r.capability("lamp").Identity) {
		t.Error("a replacement has the same identity")
	}
	result, err := old.Handler.Run(t.Context(), adapter.Call{})
	if err != nil || result.Text != "old" {
		t.Errorf("a step that was rechecked against the old version gave %q, %v", result.Text, err)
	}
}

func TestNothingLoadsWithoutEvidence(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.broken.Store(true)
	contains(t, r.install("lamp", lamp("on")).Problem, "the disk is full")
	contains(t, r.output("lamp", nil), "not registered")
	r.broken.Store(false)
	r.eventually("the load", func() bool { return r.output("lamp", nil) == "on" })
}

func TestAnAlteredKeptModuleDoesNotRun(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	hash := r.install("lamp", lamp("good")).Hash
	r.Close()
	r.must(os.WriteFile(r.home.Modules()+"/"+hash+".wasm", lamp("evil"), 0o600))
	r.open()
	contains(t, r.output("lamp", nil), "could not be started", "has the hash")
}

func TestAFolderThatIsRecreatedIsFollowed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	contains(t, r.install("lamp (1)", lamp("one")).Problem, "rename it")
	r.must(os.RemoveAll(r.home.Plugins()))
	r.must(os.Mkdir(r.home.Plugins(), 0o700))
	r.drop("lamp", lamp("two"))
	r.eventually("the load", func() bool { return r.output("lamp", nil) == "two" })
}
