package trial_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/plugintest"
	"github.com/ancientos/ancient/host/plugin/trial"
)

const plugins = "../../../plugins"

func TestMain(m *testing.M) {
	plugin.RunWorkerIfAsked()
	m.Run()
}

func open(t *testing.T, name string, module []byte) *trial.Bench {
	bench, err := trial.Open(t.Context(), name, module)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = bench.Close() })
	return bench
}

func runCases(t *testing.T, name string, module []byte) {
	text, err := os.ReadFile(filepath.Join(plugins, name, trial.File))
	if err != nil {
		t.Fatal(err)
	}
	cases, err := trial.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	bench := open(t, name, module)
	for _, c := range cases {
		if outcome := bench.Run(t.Context(), c); outcome.Failure != nil {
			t.Errorf("%s: %v\n%s", c.Name, outcome.Failure, outcome.Transcript)
		}
	}
}

func TestGoPlugins(t *testing.T) {
	for _, name := range []string{"notes", "homeassistant"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runCases(t, name, plugintest.Build(t, filepath.Join(plugins, name)))
		})
	}
}

func TestAssemblyScriptPlugin(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(plugins, "jellyfin")
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil && os.Getenv("CI") == "" {
		t.Skip("run `npm install` in plugins/jellyfin")
	}
	output := filepath.Join(t.TempDir(), "jellyfin.wasm")
	if printed, err := exec.Command("npm", "--prefix", dir, "run", "build", "--", "--outFile", output).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	module, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	runCases(t, "jellyfin", module)
}

func TestACaseCanFail(t *testing.T) {
	t.Parallel()
	bench := open(t, "a", plugintest.Tiny(`{"ancient": 1, "capabilities": [{"name": "a"}]}`, "fine", nil))
	for want, c := range map[string]trial.Case{
		"<nil>":             {Capability: "a", Want: []string{"result: fine"}},
		"lacks":             {Capability: "a", Want: []string{"result: other"}},
		"should fail":       {Capability: "a", WantError: "boom"},
		"no file":           {Capability: "a", WantFiles: map[string]string{"data/a": ""}},
		"does not begin":    {Capability: "a", Files: map[string]string{"../a": ""}},
		"arguments":         {Capability: "a", Arguments: map[string]any{"extra": 1}},
		"no capability":     {Capability: "b"},
		"capability or a r": {},
	} {
		if got := fmt.Sprint(bench.Run(t.Context(), c).Failure); !strings.Contains(got, want) {
			t.Errorf("%+v gave %s, want %q", c, got, want)
		}
	}
	if _, err := trial.Parse([]byte("[[case]]\nwnat = []")); !strings.Contains(fmt.Sprint(err), "wnat") {
		t.Errorf("a misspelt key gave %v", err)
	}
}
