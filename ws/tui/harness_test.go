package tui_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
	"github.com/ancientos/ancient/ws/tui"
)

// What a terminal sends.
const (
	enter   = "\r"
	tab     = "\t"
	escape  = "\x1b[27u"
	end     = "\x1b[F"
	focusIn = "\x1b[I"
)

// user sits at an 80 by 24 terminal without colour.
type user struct {
	t       *testing.T
	keys    *io.PipeWriter
	screens chan string
}

func sitDown(t *testing.T, options client.Options) *user {
	t.Helper()
	input, keys := io.Pipe()
	u := &user{t, keys, make(chan string, 1)}
	// A focus report travels behind the keys before it, and asks for the screen.
	photograph := tea.WithFilter(func(m tea.Model, msg tea.Msg) tea.Msg {
		if _, asked := msg.(tea.FocusMsg); asked {
			u.screens <- m.View().Content
		}
		return msg
	})
	ctx, cancel := context.WithCancel(context.Background())
	left := make(chan struct{})
	go func() {
		defer close(left)
		err := tui.Run(ctx, options, false, tea.WithInput(input), tea.WithOutput(io.Discard), tea.WithWindowSize(80, 24), tea.WithoutSignalHandler(), photograph)
		_ = input.CloseWithError(err)
	}()
	t.Cleanup(func() {
		cancel()
		_ = keys.Close()
		<-left
	})
	u.sees("[Conversation]")
	return u
}

func (u *user) types(keys string) {
	u.t.Helper()
	if _, err := io.WriteString(u.keys, keys); err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) screen() string {
	u.t.Helper()
	u.types(focusIn)
	screen := <-u.screens
	lines := strings.Split(screen, "\n")
	for _, line := range lines {
		if len(lines) != 24 || ansi.StringWidth(line) > 80 || card.VisibleLine(line) != line {
			u.t.Fatalf("%q does not suit a plain 80 by 24 screen of:\n%s", line, screen)
		}
	}
	return screen
}

func (u *user) sees(words string) string {
	u.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if screen := u.screen(); strings.Contains(screen, words) {
			return screen
		} else if time.Now().After(deadline) {
			u.t.Fatalf("%q never appeared:\n%s", words, screen)
		}
	}
}

// desk is a real host, and the operator's other device.
type desk struct {
	*apptest.Host
	t     *testing.T
	phone *client.Client
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	d := &desk{Host: apptest.Start(t, ""), t: t}
	var err error
	if d.phone, err = client.Dial(t.Context(), d.options()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.phone.Close)
	return d
}

func (d *desk) options() client.Options {
	return client.Options{URL: d.URL, Token: d.Token, Name: "tui"}
}

func (d *desk) must(reply *card.Reply, err error) *card.Reply {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
	return reply
}

func (d *desk) requestWrite(path, content string) *card.Review {
	d.t.Helper()
	params, _ := json.Marshal(map[string]string{"path": path, "content": content})
	return card.Find[*card.Review](d.must(d.phone.Invoke(d.t.Context(), client.Invocation{Capability: "files_write", Params: params})).Cards)
}

func (d *desk) state(review *card.Review) card.State {
	d.t.Helper()
	return card.Find[*card.Action](d.must(d.phone.Status(d.t.Context(), review.Action)).Cards).State
}

func (d *desk) path(name string) string { return filepath.Join(d.Home.Workspace(), name) }

func (d *desk) read(name string) string {
	content, _ := os.ReadFile(d.path(name))
	return string(content)
}
