package chen_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/chen/chentest"
	"github.com/ancientos/ancient/host/adapter"
)

func TestPromotionWaitsForCompletion(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.QBittorrent.OnAdd(func(t *chentest.Transfer) { t.Frozen = true })
	j := w.job().plan()
	j.start(download)
	w.wantFile(w.downloaded(), w.release.Files[0].Data) // it has its full size already
	for state, progress := range map[string]float64{
		"downloading": 1, "stalledDL": 0.99, "checkingDL": 1, "checkingUP": 1, "checkingResumeData": 1, "moving": 1, "stalledUP": 0.99,
	} {
		w.QBittorrent.Change(func(t *chentest.Transfer) { t.State, t.Progress = state, progress })
		same(t, state, j.observe(download, false), adapter.Underway)
		waits(t, j.run(promote))
		same(t, "the library", w.files(), nil)
	}
	w.QBittorrent.Change((*chentest.Transfer).Finish)
	j.finish(promote)
	same(t, "is a hard link", w.linked(), true)
}

func (w *world) linked() bool {
	source, err := os.Stat(w.downloaded())
	must(w.t, err)
	promoted, err := os.Stat(filepath.Join(w.Library, filed))
	must(w.t, err)
	return os.SameFile(source, promoted)
}

// missing skips a test for something that the machine lacks, but fails it in CI.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// otherMount returns a folder into which the test's files cannot be linked.
func otherMount(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "chen")
	if err != nil {
		missing(t, "there is no second mount at /dev/shm")
	}
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	probe := filepath.Join(t.TempDir(), "probe")
	must(t, os.WriteFile(probe, nil, 0o600))
	if os.Link(probe, filepath.Join(dir, "probe")) == nil {
		missing(t, "/dev/shm is the mount of the temporary folder")
	}
	return dir
}

func TestSeparateMounts(t *testing.T) {
	w := newWorld(t, chentest.Options{Library: otherMount(t)})
	j := w.job(`promote = "link"`).plan()
	j.finish(download)
	unavailable(t, j.run(promote), "cannot be hard-linked", "cross-device", `promote = "link_or_copy"`)
	same(t, "the library", w.files(), nil)

	// The new setting is not what was approved.
	j.config = w.TOML()
	unavailable(t, j.run(promote), "cannot be hard-linked")
	contains(t, j.drift(promote).Fact("method"), "checked copy")
	j.finish(promote, scan, stop)
	w.wantAcquired(filed, 0)
	same(t, "is a hard link", w.linked(), false)
}

// duringCopy runs the promotion, and calls midway with part of the copy written.
func (j *job) duringCopy(ctx context.Context, midway func()) error {
	call := j.call(promote)
	call.Progress = func(_ string, percent int) {
		if percent > 0 {
			midway()
		}
	}
	_, err := j.handler().Run(ctx, call)
	return err
}

func slowCopy(t *testing.T) *job {
	w := newWorld(t, chentest.Options{})
	w.offer(chentest.Episode(title, 20<<20))
	j := w.job(`promote = "copy"`).plan()
	j.finish(download)
	return j
}

func TestTheLibraryNeverHoldsHalfAFile(t *testing.T) {
	j := slowCopy(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	same(t, "error", j.duringCopy(ctx, func() {
		same(t, "the library", j.files(), []string{"Pioneer One/Season 01/.ancient-" + j.action + ".partial"})
		unavailable(t, j.run(scan), "no longer in the library")
		cancel()
	}), context.Canceled)
	same(t, "the library", j.files(), nil)
	same(t, "scans", j.Media.Requests("/refresh"), 0)
}

func TestAFileThatArrivesDuringTheCopyIsKept(t *testing.T) {
	j := slowCopy(t)
	same(t, "error", j.duringCopy(t.Context(), func() { j.put(filed, "theirs") }), adapter.ErrDrift)
	contains(t, j.drift(promote).Fact("already in the library"), filepath.FromSlash(filed))
	j.finish(promote, scan, stop)
	j.wantAcquired(strings.Replace(filed, ".mkv", " - "+j.release.Hash()[:8]+".mkv", 1), 1)
	j.wantFile(filepath.Join(j.Library, filed), []byte("theirs"))
}

func TestACopyThatDiffersIsDiscarded(t *testing.T) {
	j := slowCopy(t)
	failsWith[error](t, j.duringCopy(t.Context(), func() {
		must(t, os.WriteFile(j.downloaded(), chentest.Video("other", 20<<20).Data, 0o644))
	}), "differs from the download")
	same(t, "the library", j.files(), nil)
}

func TestADraftLeftByACrashIsReplacedWithoutHarmToTheDownload(t *testing.T) {
	j := slowCopy(t)
	folder := filepath.Join(j.Library, filepath.Dir(filed))
	must(t, os.MkdirAll(folder, 0o755))
	must(t, os.Link(j.downloaded(), filepath.Join(folder, ".ancient-"+j.action+".partial")))
	same(t, "finding", j.observe(promote, true), adapter.Absent)
	j.finish(promote, scan, stop)
	j.wantAcquired(filed, 0)
}

func TestAProgramNamedAsAVideoIsDrift(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	copy(w.release.Files[0].Data, "MZ")
	w.offer(w.release)
	j := w.job().plan()
	j.finish(download)
	contains(t, j.drift(promote).Fact("warning"), "executable")
}

func TestTheDownloadMustBeWhereAndWhatQBittorrentSays(t *testing.T) {
	for says, spoil := range map[string]func(*world){
		"outside /downloads":      func(w *world) { w.QBittorrent.Change(func(t *chentest.Transfer) { t.SavePath = "/downloads2" }) },
		"as each program sees it": func(w *world) { must(t, os.Remove(w.downloaded())) },
		"has 10 bytes":            func(w *world) { must(t, os.Truncate(w.downloaded(), 10)) },
		"not a regular file": func(w *world) {
			moved := filepath.Join(t.TempDir(), "moved")
			must(t, os.Rename(w.downloaded(), moved))
			must(t, os.Symlink(moved, w.downloaded()))
		},
	} {
		w := newWorld(t, chentest.Options{})
		j := w.job().plan()
		j.finish(download)
		w.QBittorrent.Change(func(t *chentest.Transfer) { t.CompletedAt -= 3600 })
		spoil(w)
		unavailable(t, j.run(promote), says)
		same(t, "the library", w.files(), nil)
	}
}

func TestALinkOutOfTheLibraryIsNotFollowed(t *testing.T) {
	w, outside := newWorld(t, chentest.Options{}), t.TempDir()
	j := w.job().plan()
	j.finish(download)
	must(t, os.Symlink(outside, filepath.Join(w.Library, "Pioneer One")))
	unavailable(t, j.run(promote), "library")
	must(t, os.Remove(outside)) // it is still empty
}
