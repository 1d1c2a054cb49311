package plugincmd_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin/plugintest"
)

// shell runs the real binary's commands on a running server.
type shell struct {
	*operator
	server *apptest.Process
}

func newShell(t *testing.T, config string) shell {
	return shell{&operator{T: t}, apptest.Serve(t, config)}
}

func (s shell) ancient(args ...string) string {
	stdout, stderr, _ := s.server.Run(args...)
	return stdout + stderr
}

// follow runs the `ancient accept` command that some output suggests.
func (s shell) follow(output string) {
	s.Helper()
	command := regexp.MustCompile(`accept \w+@\w+`).FindString(output)
	s.expect(s.ancient(strings.Fields(command)...), "Accepted")
}

func (s shell) expectReview(output, result string) {
	s.Helper()
	if s.expect(output, "Approve Lich review"); strings.Contains(output, result) {
		s.Fatalf("it ran with no review:\n%s", output)
	}
}

func TestAnOverrideDoesNotPassToAnotherPlugin(t *testing.T) {
	t.Parallel()
	s := newShell(t, "[capability.lamp]\nauthority_mode = \"auto_execute\"\n")
	first, second := filepath.Join(s.server.Home.Plugins(), "first.wasm"), filepath.Join(s.server.Home.Plugins(), "second.wasm")
	s.must(home.WriteFile(first, lamp("lit-by-first", "")))
	s.ancient("plugin", "list")
	s.expect(s.ancient("do", "lamp"), "lit-by-first")

	s.must(os.Remove(first))
	s.must(home.WriteFile(second, lamp("lit-by-second", "")))
	apptest.Eventually(t, "the second plugin", func() bool { return strings.Contains(s.ancient("plugin", "list"), "ancient accept lamp@") })
	s.expectReview(s.ancient("do", "--no-wait", "lamp"), "lit-by-second")

	s.server.Stop()
	s.server.Start()
	s.ancient("plugin", "list")
	reviewed := s.ancient("do", "--no-wait", "lamp")
	s.expectReview(reviewed, "lit-by-second")
	s.expect(strings.Join(strings.Fields(reviewed), " "), "has passed from", "ancient accept lamp@")
	s.follow(s.ancient("accept"))
	s.expect(s.ancient("do", "lamp"), "lit-by-second")
}

func TestAnAuthorRebuildsWithoutGrantingAgain(t *testing.T) {
	t.Parallel()
	s := newShell(t, "[capability.diary_hello]\nauthority_mode = \"auto_execute\"\n")
	dir := filepath.Join(t.TempDir(), "diary")
	rebuild := func(old, replacement string) string {
		source, err := os.ReadFile(filepath.Join(dir, "main.go"))
		s.must(err)
		s.must(os.WriteFile(filepath.Join(dir, "main.go"), []byte(strings.Replace(string(source), old, replacement, 1)), 0o600))
		return s.ancient("plugin", "build", dir, "--install")
	}
	s.ancient("plugin", "new", dir)
	s.expect(rebuild(`"Says hello",`, `"Says hello", Store: true,`), "ancient plugin grant diary")
	s.expect(s.ancient("plugin", "grant", "diary", "--dev", "--yes"), "Granted.")
	s.expect(s.ancient("do", "diary_hello"), "Hello, world!")

	built := s.expect(rebuild(`"Hello, "`, `"Welcome, "`), "ready, keeping its grant", "ancient accept diary_hello@")
	s.expectReview(s.ancient("do", "--no-wait", "diary_hello"), "Welcome")
	s.follow(built)
	s.expect(s.ancient("do", "diary_hello"), "Welcome, world!")
}

func TestHomeAssistantAsksForAnAddressThatResolves(t *testing.T) {
	t.Parallel()
	o := start(t, "")
	o.expect(o.drop("ha", plugintest.Build(t, filepath.Join(apptest.Checkout(), "plugins", "homeassistant"))), "ancient plugin grant ha home=URL")
	o.expect(o.plugin("grant", "ha", "home=http://homeassistant.local:8123"), "does not use mDNS", "nothing was granted")
}
