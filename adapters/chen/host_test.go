package chen_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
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
	for _, text := range []string{"download pioneer one 1x02", "Grab Pioneer One season 1 episode 2"} {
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

// holdAfter keeps a service from answering a request that has taken effect,
// and returns a wait for that moment.
func holdAfter(t *testing.T, service interface{ AfterRequest(func(string)) }, suffix string) (reached func()) {
	arrived := make(chan struct{})
	var once sync.Once
	service.AfterRequest(func(path string) {
		first := false
		if strings.HasSuffix(path, suffix) {
			once.Do(func() { first = true })
		}
		if first {
			close(arrived)
			<-t.Context().Done()
		}
	})
	return func() {
		select {
		case <-arrived:
		case <-time.After(patience):
			t.Fatalf("no request for %s came", suffix)
		}
	}
}

func TestKillingTheHostInEachStep(t *testing.T) {
	// Each case arranges for the job to linger, and returns a wait for the moment to kill.
	type moment func(o operator, action string)
	after := func(reached func()) moment { return func(operator, string) { reached() } }
	reporting := func(step int, text string) moment {
		return func(o operator, action string) { o.awaitProgress(action, step, text) }
	}
	for name, arrange := range map[string]func(*world) moment{
		"adding": func(w *world) moment { return after(holdAfter(w.t, w.QBittorrent, "/add")) },
		"adding a magnet": func(w *world) moment {
			w.release.Magnet = true
			w.offer(w.release)
			return after(holdAfter(w.t, w.QBittorrent, "/add"))
		},
		"downloading": func(w *world) moment {
			w.QBittorrent.SetDuration(time.Hour)
			return reporting(download, "downloading")
		},
		"copying": func(w *world) moment {
			w.offer(chentest.Episode(title, 128<<20))
			return func(operator, string) {
				for began := time.Now(); len(w.files()) == 0 && time.Since(began) < patience; {
					time.Sleep(time.Millisecond)
				}
			}
		},
		"asking for a scan": func(w *world) moment { return after(holdAfter(w.t, w.Media, "/refresh")) },
		"waiting for the listing": func(w *world) moment {
			w.Media.SetDelay(time.Hour)
			return reporting(scan, "waiting for Plex")
		},
		"seeding": func(w *world) moment {
			w.release.MinimumRatio = 1
			w.offer(w.release)
			return reporting(stop, "seeding")
		},
		"stopping": func(w *world) moment { return after(holdAfter(w.t, w.QBittorrent, "/stop")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, chentest.Options{})
			reach := arrange(w)
			p := apptest.Serve(t, w.TOML(`promote = "copy"`))
			o := dial(t, p.URL, p.Token)
			review := o.request(sentence)
			// The reply may come too late for the moment.
			go func() { _, _ = o.Decide(t.Context(), review.ApproveBinding) }()
			reach(o, review.Action)
			p.Kill()
			t.Log("killed with", w.files())
			if _, err := os.Stat(filepath.Join(w.Library, filed)); err == nil {
				w.wantFile(filepath.Join(w.Library, filed), w.release.Files[0].Data)
			}

			w.QBittorrent.SetDuration(0)
			w.QBittorrent.Change(func(t *chentest.Transfer) { t.Ratio = 1 })
			w.Media.SetDelay(0)
			p.Start()
			action, _ := dial(t, p.URL, p.Token).awaitState(review.Action, card.Completed)
			same(t, "outcome", action.Outcome, card.OutcomeObserved)
			w.wantAcquired(filed, 0)
			for _, seen := range w.Media.Scanned() {
				same(t, "the size of "+seen.Path+" when scanned", int(seen.Size), len(w.release.Files[0].Data))
			}
			p.Kill()
			_, stderr, code := p.Run("evidence", "verify")
			same(t, "evidence verify: "+stderr, code, 0)
			stored, err := fs.Glob(os.DirFS(p.Home.Dir), "ancient.db*")
			must(t, err)
			for _, name := range stored {
				content, err := os.ReadFile(filepath.Join(p.Home.Dir, name))
				must(t, err)
				holdsNoKey(t, string(content))
			}
		})
	}
}

func TestWithARealQBittorrent(t *testing.T) {
	for name, magnet := range map[string]bool{"torrent": false, "magnet": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, release := newWorld(t, chentest.Options{}), chentest.Episode(title, 8<<20)
			release.Magnet, release.MinimumSeedTime = magnet, 2*time.Second
			w.seed(release)
			downloader := startNox(t)
			p := apptest.Serve(t, w.through(downloader))
			o := dial(t, p.URL, p.Token)
			review := o.request(sentence)
			go func() { _, _ = o.Decide(t.Context(), review.ApproveBinding) }()
			eventually(t, "the torrent is added", func() bool { return len(downloader.transfers()) > 0 })
			p.Kill()
			p.Start()

			action, _ := dial(t, p.URL, p.Token).awaitState(review.Action, card.Completed)
			same(t, "outcome", action.Outcome, card.OutcomeObserved)
			same(t, "the library", w.files(), []string{filed})
			w.wantFile(filepath.Join(w.Library, filed), release.Files[0].Data)
			same(t, "is a hard link", w.linked(), true)
			transfers := downloader.transfers()
			same(t, "torrents", len(transfers), 1)
			same(t, "tags", transfers[0].Tags, "ancient-"+review.Action)
			contains(t, "pausedUP stoppedUP", transfers[0].State)
			same(t, "has seeded for its minimum", transfers[0].SeedingTime >= 2, true)
		})
	}
}
