package chen_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/adapters/chen/chentest"
	"github.com/ancientos/ancient/host/adapter"
)

func TestEveryService(t *testing.T) {
	for _, options := range []chentest.Options{{QBittorrent: "4.6"}, {QBittorrent: "5.0", Jellyfin: true}, {QBittorrent: "5.2"}} {
		for _, magnet := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s,magnet=%v", options.QBittorrent, magnet), func(t *testing.T) {
				w := newWorld(t, options)
				w.release.Magnet = magnet
				w.offer(w.release)
				w.QBittorrent.AddByHand(seeded("Another.Show.S01E01", 1))
				j := w.job().plan()
				for step := range j.steps {
					same(t, "before the step", j.observe(step, true), adapter.Absent)
					j.finish(step)
					same(t, "after the step", j.observe(step, true), adapter.Done)
					j.finish(step) // it is repeatable
				}
				w.wantAcquired(filed, 0)
				same(t, "the other torrent", w.QBittorrent.Transfers()[0].State, "stalledUP")
			})
		}
	}
}

func TestHybridTorrentHasAnotherID(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.QBittorrent.OnAdd(func(t *chentest.Transfer) { t.ID = strings.Repeat("b", 40) })
	w.job().plan().finish(download, promote, scan, stop)
	w.wantAcquired(filed, 0)
}

func TestTheApprovedCandidateRunsThoughABetterOneAppears(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	j := w.job().plan()
	w.release.Seeders = 1
	w.offer(w.release, seeded(title+"-PROPER", 900))
	j.finish(download, promote, scan, stop)
	w.wantAcquired(filed, 0)
}

func TestAnotherInfohashIsDrift(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	j := w.job().plan()
	w.offer(chentest.Release{Title: title, Seeders: 10, Files: []chentest.File{chentest.Video(title+".mp4", size)}})
	same(t, "running the old step", j.run(download), adapter.ErrDrift)
	same(t, "torrents added", w.QBittorrent.Requests("/add"), 0)
	same(t, "infohash", j.drift(download).Fact("infohash"), w.release.Hash())
	j.finish(download, promote, scan, stop)
	w.wantAcquired(strings.Replace(filed, ".mkv", ".mp4", 1), 0)
}

func TestNewMinimumsAreDrift(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	j := w.job().plan()
	w.release.MinimumSeedTime = 72 * time.Hour
	w.offer(w.release)
	j.drift(download)
	same(t, "seeding time", j.steps[stop].Fact("minimum seeding time"), "72h")
}

func TestWithdrawnRelease(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	j := w.job().plan()
	w.Indexer.Offer()
	waits(t, j.run(download), "lists nothing")
	w.offer(seeded(title+"-OTHER", 5))
	unavailable(t, j.run(download), "no longer lists it")
}

func TestMagnetIsHeldUntilItsFilesAreAsApproved(t *testing.T) {
	for shown, change := range map[string]func(*chentest.Release){
		"executable":   func(r *chentest.Release) { r.Files[1].Name += ".scr" },
		"2 videos":     func(r *chentest.Release) { r.Files[1].Name += ".mp4" },
		"another show": func(r *chentest.Release) { r.Files[0].Name = title + "/Another.Show.S01E02.mkv" },
		"300,035":      func(r *chentest.Release) { r.ListedSize = size / 2 },
	} {
		w := newWorld(t, chentest.Options{})
		w.release.Magnet = true
		change(&w.release)
		w.offer(w.release)
		j := w.job().plan()
		j.start(download)
		same(t, "finding", j.observe(download, false), adapter.Drifted)
		same(t, "the torrent", w.QBittorrent.Transfers()[0].State, "stoppedDL")
		contains(t, fmt.Sprint(j.drift(download).Facts), shown)
		contains(t, j.steps[promote].Summary, filed)
		j.finish(download, promote, scan, stop)
		w.wantAcquired(filed, 0)
	}
}

func TestAFileListThatChangesDuringTheDownloadIsDrift(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.QBittorrent.SetDuration(time.Hour)
	j := w.job().plan()
	j.start(download)
	w.QBittorrent.Change(func(t *chentest.Transfer) { t.Release.Files = t.Release.Files[:1] })
	same(t, "finding", j.observe(download, false), adapter.Drifted)
	same(t, "size", j.drift(download).Fact("size"), "300 kB (300,000 bytes)")
}

func TestMagnetWithoutAVideoNeverStarts(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.offer(chentest.Release{Title: title, Seeders: 10, Magnet: true, Files: []chentest.File{chentest.Video(title+".mkv.lnk", size)}})
	j := w.job().plan()
	j.start(download)
	contains(t, j.drift(download).Fact("warning"), "executable", "no video")
	unavailable(t, j.run(download), "nothing to put in the library")
	same(t, "starts", w.QBittorrent.Requests("/start"), 0)
}

func TestMagnetInterruptedBeforeItsFileList(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.release.Magnet = true
	w.offer(w.release)
	w.QBittorrent.OnAdd(func(t *chentest.Transfer) { t.Frozen = true })
	j := w.job().plan()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	call := j.call(download)
	call.Progress = func(string, int) { cancel() }
	_, err := j.handler().Run(ctx, call)
	same(t, "error", err, context.Canceled)

	w.QBittorrent.Change(func(t *chentest.Transfer) { t.Frozen = false })
	eventually(t, "the magnet has stopped itself", func() bool { return j.observe(download, true) != adapter.Underway })
	same(t, "finding", j.observe(download, true), adapter.Absent)
	j.finish(download, promote, scan, stop)
	w.wantAcquired(filed, 0)
}

func TestATorrentThatChenDidNotAddIsLeftAlone(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	j := w.job().plan()
	w.QBittorrent.AddByHand(w.release)
	before := w.QBittorrent.Transfers()
	for _, step := range []int{download, promote, stop} {
		unavailable(t, j.run(step), "leaves it alone")
	}
	unavailable(t, w.job().tryPlan(), "leaves it alone")
	same(t, "the torrent", w.QBittorrent.Transfers(), before)
	same(t, "torrents added", w.QBittorrent.Requests("/add"), 0)
}

func TestAnotherActionsTorrentNeedsAReview(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	first, second := w.job().plan(), w.job().plan()
	second.action = "act_ba9876543210"
	first.finish(download)
	same(t, "running the old step", second.run(download), adapter.ErrDrift)
	contains(t, second.drift(download).Fact("earlier download"), "another request")
	second.finish(download, promote, scan, stop)
	w.wantAcquired(filed, 0)
}

func TestOutagesAreWaitedFor(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	j := w.job().plan()
	for step, service := range []interface {
		SetDown(bool)
		SetUnrouted(bool)
	}{w.Indexer, w.QBittorrent, w.Media, w.QBittorrent} {
		service.SetDown(true)
		_, err := j.recheck(step)
		waits(t, err, "does not answer")
		waits(t, j.run(step), "does not answer")
		service.SetDown(false)
		service.SetUnrouted(true)
		waits(t, j.run(step), "HTTP 404")
		service.SetUnrouted(false)
		j.finish(step)
	}
	w.wantAcquired(filed, 0)
}

func TestABrokenOrRemovedTorrentEndsTheDownload(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	j := w.job().plan()
	j.finish(download)
	w.QBittorrent.Change(func(t *chentest.Transfer) { t.State = "missingFiles" })
	same(t, "finding", j.observe(download, false), adapter.Absent)
	w.QBittorrent.RemoveAll()
	same(t, "finding", j.observe(download, false), adapter.Absent)
	unavailable(t, j.run(promote), "no longer has")
}

func TestOnlyThatVeryFileCountsAsListed(t *testing.T) {
	for _, jellyfin := range []bool{false, true} {
		w := newWorld(t, chentest.Options{Jellyfin: jellyfin})
		w.Media.SetDelay(time.Hour)
		w.Media.SetTitle("A Title From Its Agent")
		w.Media.List("/tv/Pioneer One/Season 01/An Older Copy - S01E02.mkv")
		w.Media.List("/tv2/" + filed)
		j := w.job().plan()
		j.finish(download, promote)
		j.start(scan)
		same(t, "finding", j.observe(scan, false), adapter.Underway)
		w.Media.SetDelay(0)
		same(t, "finding", j.observe(scan, false), adapter.Done)
	}
}

func TestJellyfinScansEverythingOnlyForTheFirstShow(t *testing.T) {
	for others := range 2 {
		w := newWorld(t, chentest.Options{Jellyfin: true})
		if others > 0 {
			w.Media.List("/tv/Another Show/Season 01/Another Show - S01E01.mkv")
		}
		w.job().plan().finish(download, promote, scan)
		same(t, "full and partial scans", []int{w.Media.Requests("/Refresh"), w.Media.Requests("/Updated")}, []int{1 - others, others})
	}
}

func TestLaterStepsAreForeseenAsApproved(t *testing.T) {
	for _, magnet := range []bool{false, true} {
		w := newWorld(t, chentest.Options{})
		w.release.Magnet = magnet
		w.offer(w.release)
		j := w.job().plan()
		for current := range j.steps {
			expected := adapter.Expected{}
			for i := current; i < len(j.steps); i++ {
				call := j.call(i)
				call.Ahead, call.Expected = i > current, expected
				now, err := j.handler().Recheck(t.Context(), call)
				must(t, err)
				same(t, "the step", now, j.steps[i])
				for _, effect := range now.Effects {
					expected[effect.Subject] = effect.Value
				}
			}
			j.finish(current)
		}
	}
}

func TestSeedingOutlastsBothMinimums(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.release.MinimumRatio, w.release.MinimumSeedTime = 1.5, 48*time.Hour
	w.offer(w.release)
	j := w.job().plan()
	j.finish(download, promote, scan)
	seed := func(ratio float64, hours int) {
		w.QBittorrent.Change(func(t *chentest.Transfer) { t.Frozen, t.Ratio, t.SeedingTime = true, ratio, hours*3600 })
	}
	seed(1.499, 48)
	waits(t, j.run(stop), "ratio 1.49 of 1.5")
	seed(1.5, 47)
	_, err := j.recheck(stop)
	waits(t, err, "47h of 48h")
	same(t, "stops", w.QBittorrent.Requests("/stop"), 0)
	seed(1.5, 48)
	_, err = j.recheck(stop)
	must(t, err)
	seed(-1, 48) // qBittorrent's word for a ratio beyond its scale
	j.finish(stop)
	w.wantAcquired(filed, 0)
}
