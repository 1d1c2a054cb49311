package chen_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ancientos/ancient/adapters/chen/chentest"
	"github.com/ancientos/ancient/adapters/chen/chentest/noxtest"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
)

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
	program, err := exec.LookPath("qbittorrent-nox")
	if err != nil {
		missing(t, "qbittorrent-nox is not installed")
	}
	must(t, err)
	for name, magnet := range map[string]bool{"torrent": false, "magnet": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, release := newWorld(t, chentest.Options{}), chentest.Episode(title, 8<<20)
			release.Magnet, release.MinimumSeedTime = magnet, 2*time.Second
			w.offer(noxtest.Seed(t, program, release))
			downloader := noxtest.Start(t, program)
			p := apptest.Serve(t, downloader.TOML(w.World))
			o := dial(t, p.URL, p.Token)
			review := o.request(sentence)
			go func() { _, _ = o.Decide(t.Context(), review.ApproveBinding) }()
			eventually(t, "the torrent is added", func() bool { return len(downloader.Transfers()) > 0 })
			p.Kill()
			p.Start()

			action, _ := dial(t, p.URL, p.Token).awaitState(review.Action, card.Completed)
			same(t, "outcome", action.Outcome, card.OutcomeObserved)
			same(t, "the library", w.files(), []string{filed})
			w.wantFile(filepath.Join(w.Library, filed), release.Files[0].Data)
			same(t, "is a hard link", w.linked(), true)
			transfers := downloader.Transfers()
			same(t, "torrents", len(transfers), 1)
			same(t, "tags", transfers[0].Tags, "ancient-"+review.Action)
			contains(t, "pausedUP stoppedUP", transfers[0].State)
			same(t, "has seeded for its minimum", transfers[0].SeedingTime >= 2, true)
		})
	}
}
