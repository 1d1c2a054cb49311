package tui_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

func TestAskRequestApproveAndRun(t *testing.T) {
	d := newDesk(t)
	if err := os.WriteFile(d.path("old.txt"), []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	u := sitDown(t, d.options())
	u.types("status" + enter)
	u.sees("Operational posture")
	u.types("delete the file old.txt" + enter)
	u.sees("1 to decide")
	u.types("yes" + enter)
	u.sees("Nothing was approved")

	u.types(tab + enter + end + "aY")
	u.sees("[r] run")
	if d.read("old.txt") != "x" {
		t.Fatal("approval alone ran the action")
	}
	u.types("rY")
	u.sees("completed")
	if _, err := os.Stat(d.path("old.txt")); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("the file is still there: %v", err)
	}
}

func TestDeclineAndCancel(t *testing.T) {
	d := newDesk(t)
	first, second := d.requestWrite("a.txt", "a"), d.requestWrite("b.txt", "b")
	d.must(d.phone.Decide(t.Context(), second.ApproveBinding))
	u := sitDown(t, d.options())
	u.sees("1 to decide, 1 to run")
	u.types(tab + enter + "dY")
	u.sees(first.Action + ": declined")
	u.types(escape + enter + "cY")
	u.sees(second.Action + ": declined")
}

func TestNewsDoesNotMoveWhatIsBeingRead(t *testing.T) {
	d := newDesk(t)
	u := sitDown(t, d.options())
	u.types("What capabilities are available?" + enter)
	body := func(screen string) []string { return strings.Split(screen, "\n")[1:21] }
	before := body(u.sees("more lines"))
	d.requestWrite("a.txt", "a")
	if after := body(u.sees("1 to decide")); !slices.Equal(before, after) {
		t.Errorf("the view moved from\n%q\nto\n%q", before, after)
	}
}

// S7.
func TestAStrayKeyApprovesNothing(t *testing.T) {
	d := newDesk(t)
	u := sitDown(t, d.options())
	u.types("half a thou")
	review := d.requestWrite("a.txt", "a")
	u.sees("1 to decide")
	strays := strings.Repeat(enter+" ", 4) + "okay, yay, maybe say yes today" + enter
	u.types(strays + tab + strays)
	u.sees("[a] approve")
	u.types("a" + enter + "g " + "ay" + "\x1b[200~aY\x1b[201~" + strays)
	if screen := u.sees("[a] approve"); d.state(review) != card.AwaitingLich {
		t.Fatalf("the review was decided:\n%s", screen)
	}
}

// S10.
func TestNothingIsApprovedUnseen(t *testing.T) {
	d := newDesk(t)
	content := strings.Repeat("harmless words ", 340) + "then_erase_everything\x1b[2J"
	review := d.requestWrite("long.txt", content)
	u := sitDown(t, d.options())
	u.sees("1 to decide")
	u.types(tab + enter + "aYgY")
	screen := u.sees("Read to the end")
	if d.state(review) != card.AwaitingLich {
		t.Fatal("approved before its end was shown")
	}
	read := screen
	for !strings.Contains(screen, "[a] approve") {
		u.types(" ")
		screen = u.screen()
		read += screen
	}
	if !strings.Contains(read, "then_erase_everything⟨U+001B⟩[2J") {
		t.Fatalf("the last words were never shown:\n%s", read)
	}
	u.types("gY")
	apptest.Eventually(t, "the write", func() bool { return d.read("long.txt") == content })
}

func TestDriftStartsTheReadingAgain(t *testing.T) {
	d := newDesk(t)
	review := d.requestWrite("a.txt", strings.Repeat("line\n", 40))
	u := sitDown(t, d.options())
	u.sees("1 to decide")
	u.types(tab + enter + end + "a")
	u.sees("Shift+Y to approve " + review.ID)

	d.must(d.phone.Decide(t.Context(), review.ApproveBinding))
	if err := os.WriteFile(d.path("a.txt"), []byte("someone else's"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.must(d.phone.Execute(t.Context(), review.Action))
	u.sees("Changed:")
	u.types("Y")
	if u.sees("Read to the end"); d.state(review) != card.AwaitingLich {
		t.Fatal("a confirmation meant for the old review decided the new one")
	}
}

// cable is a network that can be unplugged.
type cable struct {
	mu        sync.Mutex
	unplugged bool
	conn      net.Conn
}

func (c *cable) client() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network, address string) (conn net.Conn, err error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.unplugged {
			return nil, errors.New("unplugged")
		}
		if conn, err = new(net.Dialer).DialContext(ctx, network, address); err == nil {
			c.conn = conn
		}
		return conn, err
	}}}
}

func (c *cable) set(unplugged bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unplugged = unplugged; unplugged {
		_ = c.conn.Close()
	}
}

// S12.
func TestAReturningClientCatchesUp(t *testing.T) {
	d, wire := newDesk(t), new(cable)
	finished := d.requestWrite("finished.txt", "a")
	d.must(d.phone.Decide(t.Context(), finished.ApproveBinding))
	options := d.options()
	options.HTTP = wire.client()
	u := sitDown(t, options)
	u.sees("1 to run")

	wire.set(true)
	u.sees("Offline")
	u.types("status" + enter)
	d.must(d.phone.Execute(t.Context(), finished.Action))
	apptest.Eventually(t, "the job", func() bool { return d.state(finished) == card.Completed })
	d.requestWrite("opened.txt", "b")
	wire.set(false)

	u.sees("completed")
	screen := u.sees("awaiting review")
	if strings.Count(screen, "finished.txt") != 1 || strings.Count(screen, "opened.txt") != 1 || strings.Contains(screen, "running") || strings.Contains(screen, "to run") {
		t.Errorf("want each action once, and none in progress:\n%s", screen)
	}
	if !strings.Contains(screen, "> status") {
		t.Errorf("what was typed while offline is lost:\n%s", screen)
	}
}

// S12.
func TestARevokedClientSaysSoAndStops(t *testing.T) {
	p := apptest.Serve(t, "")
	token, stderr, code := p.Run("token", "new", "laptop", "--role", "operator")
	if code != 0 {
		t.Fatal(stderr)
	}
	u := sitDown(t, client.Options{URL: p.URL, Token: strings.TrimSpace(token)})
	if _, stderr, code := p.Run("token", "revoke", "laptop"); code != 0 {
		t.Fatal(stderr)
	}
	u.sees("Signed out, not retrying")
}
