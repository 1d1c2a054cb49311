package mcpserver_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

func TestCommandTakesOnlyAnAgentsToken(t *testing.T) {
	p := apptest.Serve(t, "")
	for token, want := range map[string]string{"": "set $ANCIENT_TOKEN", p.Token: "only an agent's token", "wrong": "not known"} {
		p.Env = []string{"ANCIENT_TOKEN=" + token}
		if stdout, stderr, code := p.Run("mcp"); code == 0 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("exit %d, %q, %q; want %q", code, stdout, stderr, want)
		}
	}
}

func TestCommandOutlastsTheHost(t *testing.T) {
	p := apptest.Serve(t, "")
	token, _, _ := p.Run("token", "new", "luna", "--role", "agent")
	p.Kill()

	command := p.Command("mcp", "--wait", "0s")
	command.Env = append(command.Env, "ANCIENT_TOKEN="+token)
	a := connect(t, &mcp.CommandTransport{Command: command}, withSessions)
	if got := a.call("ancient_ask", `{"text":"What is blocked?"}`); !got.failed || !strings.Contains(got.text, "ancient serve") {
		t.Errorf("with no host: %+v", got)
	}
	p.Start()
	apptest.Eventually(t, "the tools to be announced", func() bool {
		return a.changes.Load() > 0 && slices.Contains(a.tools(), "files_write")
	})

	const write = `{"path":"a.txt","content":"hello"}`
	first := a.call("files_write", write)
	p.Kill()
	p.Start()
	var retry answer
	apptest.Eventually(t, "an answer after the crash", func() bool {
		retry = a.call("files_write", write)
		return !retry.failed
	})
	if !first.pending() || retry.action != first.action {
		t.Fatalf("%+v, and after a crash %+v", first, retry)
	}
	review := retry.StructuredContent.(map[string]any)["review"].(string)
	p.Run("ask", "Approve Lich review "+review)
	apptest.Eventually(t, "the write", func() bool { return !a.check(first.action).pending() })
	if got := a.call("files_read", `{"path":"a.txt"}`); got.text != "hello" {
		t.Errorf("%+v", got)
	}
}
