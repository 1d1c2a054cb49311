package discord_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ancientos/ancient/ws/discord"
)

// refusing is a transport that passes on each request, and answers 401 without a connection.
type refusing chan *http.Request

func (requests refusing) RoundTrip(r *http.Request) (*http.Response, error) {
	requests <- r
	recorder := httptest.NewRecorder()
	http.Error(recorder, "{}", http.StatusUnauthorized)
	return recorder.Result(), nil
}

func TestTheDefaultAddress(t *testing.T) {
	requests, usual := make(refusing, 10), http.DefaultTransport
	http.DefaultTransport = requests
	defer func() { http.DefaultTransport = usual }()
	settings := discord.Settings{Token: botToken, Users: map[string]string{owner: "operator"}, Channels: map[string]string{listed: "main"}}
	bot := discord.Start(nil, settings, func(setting string) (string, error) { return setting, nil }, slog.New(slog.DiscardHandler))
	defer bot.Close()
	if r := <-requests; r.URL.String() != "https://discord.com/api/v10/gateway" || !botAgent.MatchString(r.UserAgent()) {
		t.Errorf("the first request is for %s, by %q", r.URL, r.UserAgent())
	}
}

func TestApproveAndRunThenUndo(t *testing.T) {
	r := newRig(t, 0)
	r.press(owner, r.find(r.request("a.txt", "hello"), "Approve and run"), "Approve and run")
	done := r.find("Completed", "Undo")
	r.press(partner, done, "Undo")
	r.awaitPrivate("Refused")
	r.press(owner, done, "Undo")
	undoing := r.find("Undoes", "Approve and run")
	if !r.exists("a.txt") {
		t.Fatal("the undo ran without its review")
	}
	r.press(owner, undoing, "Approve and run")
	r.awaitDisabled(done)
	if r.exists("a.txt") {
		t.Error("the file is still there")
	}
}

func TestCandidatesAreButtonsOrAMenu(t *testing.T) {
	r := newRig(t, 0)
	for text, c := range map[string]struct {
		label string
		menu  bool
	}{"restart a service": {"Restart a service: postgres", false}, "turn on a light": {"Turn on a light: attic", true}} {
		r.say(owner, listed, text)
		offer := r.find("Did you mean", c.label)
		if menu := offer.Rows[0].Buttons[0].Options != nil; menu != c.menu {
			t.Errorf("%q is answered with %+v", text, offer.Rows)
		}
		r.press(owner, offer, c.label)
		r.find(strings.ReplaceAll(c.label, ":", `\:`), "Approve and run")
	}
}

func TestHistoryShowsTheReasonForADecline(t *testing.T) {
	r := newRig(t, 0)
	id := r.request("a.txt", "hello")
	review := r.find(id, "Decline")
	r.say(owner, listed, "Decline Lich review "+id+" because the list is elsewhere")
	r.awaitDisabled(review)
	r.say(owner, listed, "What was declined?")
	if answer := r.find("<t:", "").text(); !regexp.MustCompile(`\*\*.*a\.txt.*\*\*\ndeclined · operator · <t:\d+:f> · act.*\n> .*the list is elsewhere`).MatchString(answer) {
		t.Error(answer)
	}
}

// requestMoves asks for a number of files to be moved, in one plan.
func (r rig) requestMoves(count int) {
	for i := range count {
		if err := os.WriteFile(filepath.Join(r.host.Home.Workspace(), fmt.Sprint(i, ".jpg")), nil, 0o600); err != nil {
			r.t.Fatal(err)
		}
	}
	if output := r.run("do", "--no-wait", "files_move", "from=.", "matching=*.jpg", "to=p/"); !strings.Contains(output, "lich_") {
		r.t.Fatal(output)
	}
}

func TestALargeFilePlanIsLedByItsSummary(t *testing.T) {
	r := newRig(t, 0)
	r.requestMoves(300)
	review := r.find("https://ancient.example/#/action/act_", "Decline")
	if text := review.Embeds[0].Description; !strings.HasPrefix(text, "**Move 300 files") || len(review.enabled()) != 1 {
		t.Errorf("it has the buttons %v, and reads:\n%s", review.enabled(), text)
	}
}

func TestAPartialEventIsFetchedWhole(t *testing.T) {
	r := newRig(t, 0)
	// The event of a plan this large has no steps, though its text fits an embed.
	r.requestMoves(55)
	r.press(owner, r.find("54.jpg", "Approve and run"), "Approve and run")
	r.find("Completed", "Undo")
}

func TestRevokingTheOperatorEndsItsSession(t *testing.T) {
	r := newRig(t, 0)
	r.press(owner, r.find(r.request("a.txt", "hello"), "Approve"), "Approve")
	approved := r.find("Approved, not run yet", "Run")

	r.run("token", "revoke", "operator")
	r.awaitDisabled(approved)
	r.press(owner, approved, "Run")
	r.awaitPrivate("Refused")
	if r.exists("a.txt") {
		t.Error("the approval outlived the revocation")
	}
	// The first operator is given a new token, and the bot joins again.
	r.find(r.request("b.txt", "hello"), "Approve")

	r.run("token", "revoke", "partner")
	r.say(partner, listed, "What are my pending approvals?")
	r.find("partner cannot join", "")
}
