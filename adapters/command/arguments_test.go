//go:build unix

package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/command"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// plan plans the arguments, which "|" divides, for an empty program of that name.
func plan(t *testing.T, line, value string) error {
	t.Helper()
	s := argv(strings.Split(line, "|")...)
	s.Argv[0] = filepath.Join(t.TempDir(), s.Argv[0])
	if err := os.WriteFile(s.Argv[0], nil, 0o700); err != nil {
		t.Fatal(err)
	}
	request := adapter.Request{Params: []byte(adaptertest.Params("v", value, "w", "w"))}
	_, err := capability(t, s, nil).Handler.Plan(t.Context(), request)
	return err
}

func TestAValueAmongOtherTextIsAPlainWord(t *testing.T) {
	for _, line := range []string{
		"perl|-E|say '{v}'", "node|-p|'hi {v}'", "flock|lock|-c|echo {v}", "sh|-c|echo {v}", "env|bash|-ec|echo {v}",
		"bash|-o|pipefail|-c|--|echo {v}", "unheard-of|print({v})", "unheard-of|s/a/{v}/", "unheard-of|{v}+1", "unheard-of|{w}{v}",
		"unheard-of|--run=echo {v}", "unheard-of|a={v};", "ssh|nas|ls|{v}", "ssh|nas|ls {v}", "ssh|me@{v}|uptime", "tool.bat|{v}",
	} {
		for _, value := range []string{"a'; b; '", "$(id)", "a b", "a\nb", "`id`", `a\`, ""} {
			adaptertest.WantUnavailable(t, plan(t, line, value), card.NeedsParameter, "read it as code")
		}
		if err := plan(t, line, "café-1.txt"); err != nil {
			t.Errorf("%s refuses a plain word: %v", line, err)
		}
	}
}

func TestAValueOnItsOwnIsAnyText(t *testing.T) {
	for _, line := range []string{
		"notify-send|{v}", "echo|--text={v}", "dd|of={v}", `sh|-c|echo "$1"|sh|{v}`, "git|commit|-m|{v}", "go|env|{v}",
		"sh|backup.sh|-c|{v}", "python3|-m|tool|--name|{v}", "python3|-u|tool.py|{v}", "env|A={v}|tool", "env|A=1|tool|{v}",
		"sudo|-n|systemctl|restart|{v}", "sudo|-n|--|tool|{v}", "nice|-n|10|tool|{v}", "timeout|{w}|tool|{v}", "flock|lock|tool|{v}",
	} {
		if err := plan(t, line, `it's "$5"; ok`); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestAValueIsNoOption(t *testing.T) {
	for _, line := range []string{"echo|{v}", "echo|{v}.txt", "sh|-c|ls {v}", "sh|-c|ls '{v}'"} {
		adaptertest.WantUnavailable(t, plan(t, line, "-n"), card.NeedsParameter, "option")
	}
	for _, line := range []string{"mixer|--level={v}", "mixer|bass:{v}"} {
		if err := plan(t, line, "-5"); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	adaptertest.WantUnavailable(t, plan(t, "echo|{v}", "a\x00b"), card.NeedsParameter, "NUL")
}

func TestAValueDoesNotChooseWhatAKnownProgramRuns(t *testing.T) {
	for _, line := range []string{
		"env|A=1|{v}", "env|-i|/bin/{v}", "env|PATH={v}|tool", "env|--split-string={v}", "sudo|{v}", "sudo|-u|media|{v}",
		"sudo|-n|env|A=1|{v}", "nice|-n|10|{v}", "timeout|5|{v}", "timeout|-v|5|{v}", "flock|lock|{v}", "flock|lock|-c|{v}",
		"ssh|nas|{v}", "ssh|-t|nas|--|{v}", "sh|{v}", "sh|-c|{v} x", "perl|-E|{v}", "node|-p|{v}", "node|--eval={v}",
		"python3|-m|{v}", "awk|{v}", "sudo|python3|{v}", "docker|exec|box|sh|-c|{v}",
	} {
		_, err := command.New(argv(strings.Split(line, "|")...), nil, []string{"v"}, nil)
		if err == nil || !strings.Contains(err.Error(), "would choose the program") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
