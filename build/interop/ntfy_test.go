//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/chen/chentest/noxtest"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

// ntfy is a private server: everything is denied but to the holder of token.
type ntfy struct {
	t                       *testing.T
	program, address, token string
	env                     []string
}

func newNtfy(t *testing.T) *ntfy {
	dir := t.TempDir()
	n := &ntfy{t: t, program: installed(t, "ntfy"), address: fmt.Sprint("127.0.0.1:", noxtest.FreePort(t))}
	n.env = []string{
		"NTFY_CONFIG_FILE=" + filepath.Join(dir, "server.yml"), "NTFY_AUTH_FILE=" + filepath.Join(dir, "users.db"),
		"NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_LISTEN_HTTP=" + n.address, "NTFY_PASSWORD=password",
	}
	for _, name := range []string{"server.yml", "users.db"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range []string{"user add --role=admin owner", "token add owner"} {
		output, err := n.command(strings.Fields(args)...).CombinedOutput()
		if err != nil {
			t.Fatalf("ntfy %s: %v\n%s", args, err, output)
		}
		n.token = string(regexp.MustCompile(`tk_\w+`).Find(output))
	}
	return n
}

func (n *ntfy) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(n.t.Context(), n.program, args...)
	command.Env = n.env
	return command
}

func (n *ntfy) serve() {
	server := n.command("serve")
	if err := server.Start(); err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() { _ = server.Wait() })
}

type ntfyMessage struct {
	Title, Click string
	Priority     int
}

// await returns what a subscriber gets, once that is at least count messages.
func (n *ntfy) await(count int) (messages []ntfyMessage) {
	apptest.Eventually(n.t, "ntfy to have the notices", func() bool {
		request, _ := http.NewRequest(http.MethodGet, "http://"+n.address+"/home/json?poll=1", nil)
		request.Header.Set("Authorization", "Bearer "+n.token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false
		}
		defer func() { _ = response.Body.Close() }()
		messages = nil
		for decoder := json.NewDecoder(response.Body); ; {
			var message ntfyMessage
			if decoder.Decode(&message) != nil || message.Title == "" {
				return len(messages) >= count
			}
			messages = append(messages, message)
		}
	})
	return messages
}

func TestNtfyHearsOfAReviewThatOpenedWhileItWasDown(t *testing.T) {
	n := newNtfy(t)
	host := apptest.Serve(t, fmt.Sprintf("[push]\nntfy = \"http://%s/home\"\nntfy_token = %q", n.address, n.token))
	request := func(path string) string {
		output, _, _ := host.Run("do", "--no-wait", "files_write", "path="+path, "content=hello")
		return regexp.MustCompile(`lich_[0-9a-f]+`).FindString(output)
	}
	host.Run("ask", "Decline Lich review "+request("declined.txt"))
	request("Café ☕.txt")
	host.Kill()
	n.serve()
	host.Start()
	n.await(1)
	host.Stop()
	host.Start()
	request("later.txt")

	got := n.await(2)
	if len(got) != 2 || !strings.Contains(got[0].Title, "Café ☕.txt") || !strings.Contains(got[1].Title, "later.txt") ||
		!strings.Contains(got[0].Click, "/#/action/act_") || got[0].Priority != 4 {
		t.Errorf("a subscriber gets %+v", got)
	}
}
