//go:build unix

package command_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/command"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var secrets = adapter.NewSecrets(map[string]string{"key": "hunter2-hunter2"}, nil)

func argv(arguments ...string) command.Settings { return command.Settings{Argv: arguments} }

func capability(t *testing.T, s command.Settings, check *command.Settings) adapter.Capability {
	t.Helper()
	set, err := command.New(s, check, []string{"v", "w"}, secrets)
	if err != nil {
		t.Fatal(err)
	}
	return set.Capabilities[0]
}

func run(t *testing.T, s command.Settings, value string) (string, error) {
	t.Helper()
	return adaptertest.Do(t.Context(), capability(t, s, nil).Handler, adaptertest.Params("v", value, "w", ""))
}

func TestSuite(t *testing.T) {
	adaptertest.Run(t, func(t *testing.T) adaptertest.Fixture {
		dir := t.TempDir()
		s := command.Settings{Argv: []string{"sh", "-c", `test ! -e broken && echo "$1" >> log`, "sh", "{v}"}, Dir: dir}
		check := &command.Settings{Argv: []string{"cat", "log"}, Dir: dir, Expect: "{v}\n"}
		return adaptertest.Fixture{
			Handler: capability(t, s, check).Handler,
			Params:  func(i int) string { return fmt.Sprintf(`{"v": %d}`, i) },
			Effects: func() int {
				log, _ := os.ReadFile(filepath.Join(dir, "log"))
				return strings.Count(string(log), "\n")
			},
			Break: func() { _ = os.Mkdir(filepath.Join(dir, "broken"), 0o700) },
		}
	})
}

func TestAValueStaysOneArgument(t *testing.T) {
	s := argv("printf", "[%s]", "{v}", "--name={v}")
	for _, value := range []string{"two words", "$HOME; `id` *", "line\nbreak", "{secret.key} {w}", "", `"'\`} {
		if got, err := run(t, s, value); got != "["+value+"][--name="+value+"]" {
			t.Errorf("%q arrived as %q, %v", value, got, err)
		}
	}
	step := adaptertest.Plan(t, capability(t, s, nil).Handler, `{"v":"a b"}`).Step
	if want := `printf "[%s]" "a b" "--name=a b"`; step.Fact("command") != want {
		t.Errorf("the review shows %q, want %q", step.Fact("command"), want)
	}
}

func TestAValueReachesAScript(t *testing.T) {
	if got, err := run(t, argv("sh", "-c", "echo {v}"), "plain.word"); got != "plain.word\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := run(t, argv("sh", "-c", `echo "$1"`, "sh", "{v}"), "a; $(id)"); got != "a; $(id)\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadSettings(t *testing.T) {
	for words, s := range map[string]command.Settings{
		"argv: name the program":        {},
		"argv: the program cannot hold": argv("/usr/bin/{v}"),
		"argv: {x} is not a declared":   argv("echo", "{x}"),
		"would choose the option":       argv("ls", "--{v}"),
		"pass it in env":                argv("echo", "{secret.key}"),
		"dir: the folder cannot hold":   {Argv: []string{"ls"}, Dir: "/srv/{v}"},
		"env.PATH: it decides":          {Argv: []string{"ls"}, Env: map[string]string{"PATH": "{v}"}},
		`env: "A=B"`:                    {Argv: []string{"ls"}, Env: map[string]string{"A=B": ""}},
		"expect: {x}":                   {Argv: []string{"ls"}, Expect: "{x}"},
	} {
		_, err := command.New(s, nil, []string{"v"}, secrets)
		adaptertest.WantError(t, err, words)
	}
	_, err := command.New(argv("ls"), &command.Settings{}, nil, nil)
	adaptertest.WantError(t, err, "check.argv:")
}

func TestEnvironmentIsCleanAndSecretsStayHidden(t *testing.T) {
	t.Setenv("HOST_ONLY", "x")
	s := command.Settings{Argv: []string{"env"}, Env: map[string]string{"KEY": "{secret.key}", "V": "{v}", "PASSWORD": "typed"}}
	got, err := run(t, s, "{secret.key}")
	if err != nil || strings.Contains(got, "HOST_ONLY") || !strings.Contains(got, "KEY=[secret key]\n") || !strings.Contains(got, "V={secret.key}\n") {
		t.Errorf("the environment was %q, %v", got, err)
	}
	if identity := fmt.Sprint(capability(t, s, nil).Identity); strings.Contains(identity, "hunter2") || strings.Contains(identity, "typed") {
		t.Errorf("the identity is %s", identity)
	}
}

func TestReady(t *testing.T) {
	for words, s := range map[string]command.Settings{
		`"no-such-program" cannot be run`: argv("no-such-program"),
		`"other" is not declared`:         {Argv: []string{"env"}, Env: map[string]string{"K": "{secret.other}"}},
		"working folder":                  {Argv: []string{"env"}, Dir: filepath.Join(t.TempDir(), "gone")},
	} {
		adaptertest.WantUnavailable(t, capability(t, s, nil).Handler.(adapter.Checker).Ready(), card.NeedsProvider, words)
	}
}

func TestOutput(t *testing.T) {
	got, err := run(t, argv("sh", "-c", "echo out; echo trouble >&2; exit 3"), "")
	if adaptertest.WantError(t, err, "exit status 3: out trouble"); got != "out\ntrouble\n" {
		t.Errorf("the output is %q", got)
	}
	if got, err = run(t, argv("sh", "-c", "yes | head -c 20000000"), ""); err != nil || len(got) > 300<<10 {
		t.Errorf("%d bytes were kept, %v", len(got), err)
	}
}

func TestTimeLimit(t *testing.T) {
	s := argv("sleep", "600")
	s.Timeout.Duration = 500 * time.Millisecond
	_, err := run(t, s, "")
	adaptertest.WantError(t, err, "time limit of 500ms")
}

func TestStoppingKillsTheChildrenToo(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := unix.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	handler := capability(t, argv("sh", "-c", `sleep 600 > "$1" & wait`, "sh", pipe), nil).Handler
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	childGone := make(chan error)
	go func() {
		file, err := os.Open(pipe) // returns once the child has the other end
		cancel()
		if err == nil {
			_, err = io.ReadAll(file)
			err = errors.Join(err, file.Close())
		}
		childGone <- err
	}()
	if _, err := adaptertest.Do(ctx, handler, "{}"); !errors.Is(err, adapter.ErrUnknown) {
		t.Errorf("got %v, want an unknown outcome", err)
	}
	select {
	case err := <-childGone:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("the child lives on")
	}
}

func TestCheck(t *testing.T) {
	for name, c := range map[string]struct {
		check      command.Settings
		recovering bool
		want       adapter.Status
	}{
		"passes late":        {command.Settings{Argv: []string{"sh", "-c", "test -e seen || ! touch seen"}, Dir: t.TempDir()}, false, adapter.Done},
		"fails":              {argv("false"), false, adapter.Absent},
		"says another thing": {command.Settings{Argv: []string{"echo", "off"}, Expect: "{v}"}, false, adapter.Absent},
		"fails after crash":  {argv("false"), true, adapter.Unobservable},
		"cannot be made":     {argv("no-such-program"), false, adapter.Unobservable},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			call := adapter.Call{Request: adapter.Request{Params: []byte(`{"v":"on"}`)}, Recovering: c.recovering}
			finding, err := capability(t, argv("true"), &c.check).Handler.(adapter.Observer).Observe(t.Context(), call)
			if err != nil || finding.Status != c.want || finding.Detail == "" {
				t.Errorf("found %+v, %v", finding, err)
			}
		})
	}
}

func TestObservation(t *testing.T) {
	read, err := command.Observe(argv("echo", "41 degrees"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if reading, err := read(t.Context()); reading.Summary != "41 degrees" {
		t.Errorf("read %+v, %v", reading, err)
	}
	_, err = command.Observe(argv("echo", "{v}"), nil)
	adaptertest.WantError(t, err, "{v} is not a declared parameter")
}
