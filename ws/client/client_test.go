package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

func dial(t *testing.T, options client.Options) *client.Client {
	t.Helper()
	c, err := client.Dial(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func write(path string) client.Invocation {
	return client.Invocation{Capability: "files_write", Params: fmt.Appendf(nil, `{"path":%q,"content":"x"}`, path)}
}

// must is used as must(t)(c.Ask(…)).
func must(t *testing.T) func(*card.Reply, error) []card.Card {
	return func(reply *card.Reply, err error) []card.Card {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return reply.Cards
	}
}

func code(err error) string {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal.Code
	}
	return fmt.Sprint(err)
}

// diary keeps what the callbacks were told, a line each.
type diary struct {
	sync.Mutex
	lines []string
}

func (d *diary) note(format string, args ...any) {
	d.Lock()
	defer d.Unlock()
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

func (d *diary) times(line string) (n int) {
	d.Lock()
	defer d.Unlock()
	for _, l := range d.lines {
		if l == line {
			n++
		}
	}
	return n
}

func (d *diary) await(t *testing.T, line string) {
	t.Helper()
	apptest.Eventually(t, line, func() bool { return d.times(line) > 0 })
}

func (d *diary) options(url, token string) client.Options {
	return client.Options{
		URL: url, Token: token, Reconnect: true,
		OnState: func(connected bool, err error) { d.note("connected %v %s", connected, code(err)) },
		OnEvent: func(event client.Event) {
			switch c := event.Card.(type) {
			case *card.Action:
				d.note("%s %s", c.ID, c.State)
			case *card.Review:
				d.note("%s %s", c.ID, c.State)
			}
		},
	}
}

// S12.
func TestAClientThatWasOfflineHearsEverythingOnce(t *testing.T) {
	h := apptest.Start(t, "")
	network := newNetwork(t, h.URL)
	var d diary
	phone := dial(t, d.options(network.url, h.Token))
	desk := dial(t, client.Options{URL: h.URL, Token: h.Token})
	job := card.Find[*card.Review](must(t)(desk.Invoke(t.Context(), write("job"))))
	d.await(t, job.ID+" pending")

	network.set(false)
	d.await(t, "connected false disconnected")
	if _, err := phone.Catalog(t.Context()); code(err) != client.CodeDisconnected {
		t.Errorf("a request while offline gave %v", err)
	}
	must(t)(desk.Decide(t.Context(), job.ApproveBinding))
	must(t)(desk.Execute(t.Context(), job.Action))
	waiting := card.Find[*card.Review](must(t)(desk.Invoke(t.Context(), write("waiting"))))
	network.set(true)

	d.await(t, job.Action+" completed")
	last := card.Find[*card.Review](must(t)(phone.Invoke(t.Context(), write("last"))))
	d.await(t, last.ID+" pending")
	for _, line := range []string{job.ID + " pending", job.Action + " completed", waiting.ID + " pending"} {
		if n := d.times(line); n != 1 {
			t.Errorf("%q came %d times", line, n)
		}
	}
}

// S12.
func TestARevokedClientSaysSoAndStops(t *testing.T) {
	h := apptest.Serve(t, "")
	for _, online := range []bool{true, false} {
		name := fmt.Sprint("phone-", online)
		token, _, _ := h.Run("token", "new", name, "--role", "observer")
		network := newNetwork(t, h.URL)
		var d diary
		c := dial(t, d.options(network.url, strings.TrimSpace(token)))
		network.set(online)
		if _, complaint, status := h.Run("token", "revoke", name); status != 0 {
			t.Fatal(complaint)
		}
		network.set(true)
		apptest.Eventually(t, "the client to stop", func() bool { return c.Err() != nil })
		if !strings.Contains(c.Err().Error(), "revoked") {
			t.Errorf("online %v: it stopped with %v", online, c.Err())
		}
		d.await(t, "connected false "+code(c.Err()))
	}
}

func TestErrorsNameTheCauseAndLeaveTheClientUsable(t *testing.T) {
	h := apptest.Start(t, "")
	if _, err := client.Dial(t.Context(), client.Options{URL: h.URL, Token: "wrong"}); code(err) != client.CodeUnauthorized {
		t.Errorf("a wrong token gave %v", err)
	}
	c := dial(t, client.Options{URL: h.URL + "/", Token: h.Token})
	if _, err := c.Invoke(t.Context(), client.Invocation{Capability: "files_list", Params: []byte("{")}); code(err) != client.CodeMalformed {
		t.Errorf("broken parameters gave %v", err)
	}
	if _, err := c.Ask(t.Context(), client.Question{Text: "\xff"}); code(err) != client.CodeMalformed {
		t.Errorf("text that is not UTF-8 gave %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Inbox(ended, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gave %v", err)
	}
	reply, err := c.Timeline(t.Context(), "")
	if err != nil || !json.Valid(client.JSON(reply)) || c.Viewer().Role != card.Operator {
		t.Errorf("afterwards: %v, as %+v", err, c.Viewer())
	}
	c.Close()
	if _, err := c.Catalog(t.Context()); code(err) != client.CodeDisconnected {
		t.Errorf("a closed client gave %v", err)
	}
}

func TestCallbacksAndGoroutinesGetTheirOwnReplies(t *testing.T) {
	h := apptest.Start(t, "[limits]\nrequests_per_second = 0\n")
	var d diary
	var c *client.Client
	dialled := make(chan struct{})
	c = dial(t, client.Options{URL: h.URL, Token: h.Token, OnEvent: func(event client.Event) {
		<-dialled
		if review, ok := event.Card.(*card.Review); ok {
			if reply, err := c.Status(t.Context(), review.Action); err == nil {
				d.note("%s", card.Find[*card.Review](reply.Cards).Objective)
			}
		}
	}})
	close(dialled)
	var callers sync.WaitGroup
	for i := range 16 {
		callers.Go(func() {
			request := write(fmt.Sprint(i))
			request.Objective = fmt.Sprint("objective ", i)
			if reply, err := c.Invoke(t.Context(), request); err != nil || card.Find[*card.Review](reply.Cards).Objective != request.Objective {
				t.Errorf("%s got %+v, %v", request.Objective, reply, err)
			}
		})
	}
	callers.Wait()
	for i := range 16 {
		d.await(t, fmt.Sprint("objective ", i))
	}
}
