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

func TestAValueCannotLeaveItsPath(t *testing.T) {
	for line, values := range map[string][]string{
		"tail|/logs/{v}":          {"../operator.token", "a/../../b", "..", ".", "/"},
		"tail|--file=/logs/{v}":   {"../x"},
		"tail|/logs/.{v}":         {"./x", "/x"},
		"tail|{v}.log":            {"../x"},
		"sh|-c|cat /logs/{v} end": {".."},
	} {
		for _, value := range values {
			adaptertest.WantUnavailable(t, plan(t, line, value), card.NeedsParameter, "address something else")
		}
		if err := plan(t, line, "2026/app..old"); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	_, err := run(t, command.Settings{Argv: []string{"env"}, Env: map[string]string{"F": "/logs/{v}"}}, "../x")
	adaptertest.WantUnavailable(t, err, card.NeedsParameter, "address something else")
}

func TestWithNoReviewAValueIsAPlainWord(t *testing.T) {
	inArgv := command.Settings{Argv: []string{"echo", "{v}"}, Unreviewed: true}
	inEnv := command.Settings{Argv: []string{"printenv", "V"}, Env: map[string]string{"V": "{v}"}, Unreviewed: true}
	for _, s := range []command.Settings{inArgv, inEnv} {
		for _, value := range []string{`BEGIN{system("id")}`, "a b", "/etc/passwd", "../x", "a/../../x", ".ssh/id", "@file", "file:///x", "of=/x", "a=..", ""} {
			_, err := run(t, s, value)
			adaptertest.WantUnavailable(t, err, card.NeedsParameter, "no review")
		}
		for _, value := range []string{"caddy", "café-1.txt", "library/nginx:1.27", "getty@tty1", "0.5"} {
			if got, err := run(t, s, value); got != value+"\n" {
				t.Errorf("%q arrived as %q, %v", value, got, err)
			}
		}
		s.FreeText = []string{"v"}
		if got, err := run(t, s, "dinner is ready!"); got != "dinner is ready!\n" {
			t.Errorf("free text arrived as %q, %v", got, err)
		}
	}
}

func TestAnOptionalValueMayBeLeftOut(t *testing.T) {
	for line, want := range map[string]string{
		"a|{v}": "[a]", "--lines={v}|a": "[a]", "a|{v}|--tail": "[a][--tail]",
		"--exclude|{v}|a": "[--exclude][][a]", "{v}|{w}": "[][w]", "a|x{v}": "[a][x]",
	} {
		s := argv(strings.Split("printf|[%s]|"+line, "|")...)
		if got, err := adaptertest.Do(t.Context(), capability(t, s, nil).Handler, `{"w":"w"}`); got != want {
			t.Errorf("%s gave %q, %v; want %q", line, got, err, want)
		}
	}
	for _, path := range []string{"/srv/{v}", "{v}/tmp"} {
		_, err := adaptertest.Do(t.Context(), capability(t, argv("echo", path), nil).Handler, `{}`)
		adaptertest.WantUnavailable(t, err, card.NeedsParameter, "is empty")
	}
}
