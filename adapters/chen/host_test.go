package chen_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/adapters/chen/chentest"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

const sentence = "get Pioneer One s01e02"

// operator talks to a real host over its WebSocket.
type operator struct {
	*client.Client
	t *testing.T
}

func dial(t *testing.T, url, token string) operator {
	c, err := client.Dial(t.Context(), client.Options{URL: url, Token: token})
	must(t, err)
	t.Cleanup(func() { c.Close() })
	return operator{c, t}
}

func (o operator) say(text string) []card.Card {
	o.t.Helper()
	reply, err := o.Ask(o.t.Context(), client.Question{Text: text})
	must(o.t, err)
	holdsNoKey(o.t, string(client.JSON(reply)))
	return reply.Cards
}

func (o operator) request(text string) *card.Review {
	o.t.Helper()
	cards := o.say(text)
	review := card.Find[*card.Review](cards)
	if review == nil {
		o.t.Fatalf("%q opened no review: %s", text, cards[0].Head().Text)
	}
	return review
}

// await returns the action once it is as wanted, with its review if that is open.
func (o operator) await(id, what string, wanted func(*card.Action) bool) (action *card.Action, review *card.Review) {
	o.t.Helper()
	var last string
	eventually(o.t, what, func() bool {
		reply, err := o.Status(o.t.Context(), id)
		must(o.t, err)
		action, review = card.Find[*card.Action](reply.Cards), card.Find[*card.Review](reply.Cards)
		if action.Text != last {
			last = action.Text
			o.t.Log(last)
		}
		if !wanted(action) && !action.State.Open() {
			o.t.Fatalf("waiting until %s, it ended: %s", what, action.Text)
		}
		return wanted(action)
	})
	return action, review
}

func (o operator) awaitState(id string, state card.State) (*card.Action, *card.Review) {
	o.t.Helper()
	return o.await(id, "it is "+string(state), func(a *card.Action) bool { return a.State == state })
}

func (o operator) awaitProgress(id string, step int, text string) *card.Action {
	o.t.Helper()
	action, _ := o.await(id, "it reports "+text, func(a *card.Action) bool { return strings.Contains(a.Steps[step].Progress, text) })
	return action
}

// evidence counts the records whose summary has that text.
func (o operator) evidence(text string) (n int) {
	reply, err := o.Timeline(o.t.Context(), "")
	must(o.t, err)
	for _, entry := range card.Find[*card.Timeline](reply.Cards).Records {
		if strings.Contains(entry.Summary, text) {
			n++
		}
	}
	return n
}

func TestOneApprovalRunsTheWholeJob(t *testing.T) {
	t.Parallel()
	w := newWorld(t, chentest.Options{Jellyfin: true})
	w.release.MinimumRatio = 1
	w.offer(w.release, seeded("Pioneer.One.S01E02.720p", 5))
	w.QBittorrent.OnAdd(func(t *chentest.Transfer) { t.Frozen, t.Progress = true, 0.4 })
	h := apptest.Start(t, w.TOML())
	o := dial(t, h.URL, h.Token)

	review := o.request(sentence)
	same(t, "on approval", review.OnApprove, card.OnApproveRelease)
	same(t, "steps", len(review.Steps), 4)
	contains(t, review.Text, title, w.release.Hash(), "300,035 bytes", filed, w.QBittorrent.URL)
	for _, text := range []string{
		"download pioneer one 1x02", "Grab Pioneer One season 1 episode 2", "get Pioneer One, season 1, episode 2", "get Pioneer One S01 E02",
		"get me Pioneer One s01e02", "can you grab me Pioneer One 1x02?", "please fetch Pioneer One season 1, episode 2",
	} {
		contains(t, o.request(text).Text, w.release.Hash())
	}
	other := o.request("get Pioneer One S01E02 candidate 2")
	contains(t, other.Steps[download].Summary, "720p")
	o.say("yes")
	same(t, "torrents added before approval", w.QBittorrent.Requests("/add"), 0)

	o.say(review.ApproveCommand)
	same(t, "percent", o.awaitProgress(review.Action, download, "downloading").Steps[download].Percent, 40)
	w.QBittorrent.SetDown(true)
	o.awaitProgress(review.Action, download, "does not answer")
	w.QBittorrent.Change((*chentest.Transfer).Finish)
	w.QBittorrent.SetDown(false)
	o.awaitProgress(review.Action, stop, "ratio 0.00 of 1")
	w.QBittorrent.Change(func(t *chentest.Transfer) { t.Ratio = 1 })
	action, _ := o.awaitState(review.Action, card.Completed)
	same(t, "outcome", action.Outcome, card.OutcomeObserved)

	// The approval is spent, and was never the other candidate's.
	o.say(review.ApproveCommand)
	o.say("Run action " + other.Action)
	o.awaitState(other.Action, card.AwaitingLich)
	w.wantAcquired(filed, 0)
	contains(t, card.Find[*card.Unavailable](o.say(sentence)).Missing, "already has")
}

func TestWithoutSettingsItIsUnavailable(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, "")
	contains(t, card.Find[*card.Unavailable](dial(t, h.URL, h.Token).say(sentence)).Remediation, "[chen.indexer.NAME]")
}

func TestDriftOpensAFreshReview(t *testing.T) {
	for name, c := range map[string]struct {
		before, after func(*world)
		changed       string
	}{
		"infohash": {after: func(w *world) { w.offer(chentest.Episode(title, 2*size)) }, changed: "infohash"},
		"occupied": {after: func(w *world) { w.put(filed, "theirs") }, changed: "destination"},
		"executable": {changed: "warning", before: func(w *world) {
			w.release.Magnet, w.release.Files[1].Name = true, title+"/codec.exe"
			w.offer(w.release)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, chentest.Options{})
			if c.before != nil {
				c.before(w)
			}
			h := apptest.Start(t, w.TOML())
			o := dial(t, h.URL, h.Token)
			review := o.request(sentence)
			if c.after != nil {
				c.after(w)
			}
			others := len(w.files())
			o.say(review.ApproveCommand)
			_, fresh := o.awaitState(review.Action, card.AwaitingLich)
			contains(t, fmt.Sprint(fresh.Changes), "{"+c.changed+" ")
			if card.Find[*card.Refusal](o.say(review.ApproveCommand)) == nil {
				t.Fatal("the old approval was not refused")
			}
			same(t, "files before the fresh approval", len(w.files()), others)
			o.say(fresh.ApproveCommand)
			o.awaitState(review.Action, card.Completed)
			w.wantAcquired(strings.TrimPrefix(fresh.Steps[promote].Summary, "Put the video in the library as "), others)
		})
	}
}

func TestFinishedStepsStayFinished(t *testing.T) {
	t.Parallel()
	w, moved := newWorld(t, chentest.Options{}), newWorld(t, chentest.Options{})
	moved.put(filed, "as the new server sees it")
	h := apptest.Start(t, w.TOML())
	o := dial(t, h.URL, h.Token)
	review := o.request(sentence)
	w.Media.SetDown(true)
	o.say(review.ApproveCommand)
	o.awaitProgress(review.Action, scan, "does not answer")

	h.Configure(strings.Replace(w.TOML(), w.Media.URL+`"`, moved.Media.URL+`"`, 1))
	_, fresh := o.awaitState(review.Action, card.AwaitingLich)
	same(t, "steps done and left", []int{fresh.StepsDone, len(fresh.Steps)}, []int{2, 2})
	same(t, "changes", fresh.Changes, []card.Change{{Subject: "Plex", Was: w.Media.URL, Now: moved.Media.URL}})
	same(t, "scans before the fresh approval", moved.Media.Requests("/refresh"), 0)
	o.say(fresh.ApproveCommand)
	o.awaitState(review.Action, card.Completed)
	w.wantAcquired(filed, 0)
	for step := 1; step <= 4; step++ {
		same(t, "dispatches", o.evidence(fmt.Sprintf("Dispatched step %d of 4", step)), 1)
	}
}

func TestCancellingLeavesTheTorrentForTheNextRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t, chentest.Options{})
	w.QBittorrent.SetDuration(time.Hour)
	h := apptest.Start(t, w.TOML())
	o := dial(t, h.URL, h.Token)
	first := o.request(sentence)
	o.say(first.ApproveCommand)
	o.awaitProgress(first.Action, download, "downloading")
	_, err := o.Cancel(t.Context(), first.Action)
	must(t, err)
	action, _ := o.awaitState(first.Action, card.Failed)
	same(t, "outcome", action.Outcome, card.OutcomeCancelled)

	w.QBittorrent.SetDuration(0)
	second := o.request(sentence)
	o.say(second.ApproveCommand)
	o.awaitState(second.Action, card.Completed)
	w.wantAcquired(filed, 0)
}
