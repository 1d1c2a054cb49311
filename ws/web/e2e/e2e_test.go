// Package e2e drives the console, the JavaScript client and the edge worker in
// real Chromium, Node and workerd, against the real binary.
package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

func TestInChromiumNodeAndWorkerd(t *testing.T) {
	chromium := require(t, "chromium", "google-chrome", "chromium-browser")
	node := require(t, "node")
	if _, err := os.Stat("../../../build/node/node_modules/playwright-core"); err != nil {
		missing(t, "the Node tools are not installed: run npm install in build/node")
	}
	// go test repeats a cached run only if a file that the test itself looked at has changed.
	for _, pattern := range []string{"*.mjs", "../../edge/*", "../../../build/node/*.js*"} {
		names, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, name := range names {
			_, _ = os.Stat(name)
		}
	}

	demo := filepath.Join(t.TempDir(), "demo.exe") // Windows needs the suffix, and no other system minds it
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", demo, "../../../build/demo").CombinedOutput(); err != nil {
		t.Fatalf("build the demonstration: %v\n%s", err, output)
	}

	suite := exec.CommandContext(t.Context(), node, "--experimental-websocket", "--test-reporter=spec", "main.mjs")
	suite.Env = append(os.Environ(), "ANCIENT_BINARY="+apptest.Binary(t), "ANCIENT_DEMO="+demo, "CHROMIUM="+chromium)
	output, err := suite.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}

// require returns the path of the first of these programs that is installed.
func require(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, names[0]+" is not installed")
	return ""
}

func missing(t *testing.T, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}
