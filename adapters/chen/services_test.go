package chen_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/ancientos/ancient/adapters/chen/chentest"
	"github.com/ancientos/ancient/adapters/chen/internal/service"
	"github.com/ancientos/ancient/host/adapter"
)

// inProcess answers requests by their host, without a connection.
type inProcess map[string]http.Handler

func (hosts inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	handler := hosts[r.URL.Host]
	if handler == nil {
		return nil, fmt.Errorf("a request went to %s", r.URL.Host)
	}
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, r.Clone(r.Context()))
	return recorder.Result(), nil
}

func TestTheManualsSettingsAndNothingElse(t *testing.T) {
	usual := service.Transport
	t.Cleanup(func() { service.Transport = usual })
	for jellyfin, media := range map[bool]string{
		false: `plex = { url = "http://127.0.0.1:32400", token = %q }`,
		true:  `jellyfin = { url = "http://127.0.0.1:8096/", api_key = %q }`,
	} {
		w := newWorld(t, chentest.Options{QBittorrent: "5.0", Jellyfin: jellyfin, SameFolders: true})
		service.Transport = inProcess{"127.0.0.1:9696": w.Indexer, "127.0.0.1:8080": w.QBittorrent, "127.0.0.1:32400": w.Media, "127.0.0.1:8096": w.Media}
		j := w.job()
		j.config = fmt.Sprintf(`[chen]
			library = %q
			downloads = %q
			indexer.prowlarr = { url = "http://127.0.0.1:9696/1/api", api_key = %q }
			qbittorrent = { url = "http://127.0.0.1:8080", username = %q, password = %q }
			`+media, w.Library, w.Downloads, chentest.IndexerKey, chentest.Username, chentest.Password, chentest.MediaToken)
		j.plan().finish(download, promote, scan, stop)
		w.wantAcquired(filed, 0)
	}
}

func TestARecapIsNeverFiledAsTheEpisode(t *testing.T) {
	for _, name := range []string{"Pioneer.One.S01E02.5.Recap", "Pioneer.One.S01E02b", "Pioneer.One.1x02_03", "Pioneer One - 02.5 [720p]", "Pioneer.One.E02-E03"} {
		w := newWorld(t, chentest.Options{})
		w.offer(chentest.Episode(name, size))
		unavailable(t, w.job().tryPlan(), "no indexer offers", "1 result ")
		w.offer(chentest.Release{Title: title, Seeders: 10, Files: []chentest.File{chentest.Video(name+".mkv", size)}})
		unavailable(t, w.job().tryPlan(), "no usable torrent")
	}
}

func TestARecapInTheLibraryIsNotTheEpisode(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.put("Pioneer One/Season 01/Pioneer One - S01E02.5.mkv", "a recap")
	w.job().plan().finish(download, promote, scan, stop)
	w.wantAcquired(filed, 1)
}

func TestShareLimitsDoNotRemoveTheDownload(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.QBittorrent.RemoveAtRatioZero()
	w.job().plan().finish(download, promote, scan, stop)
	w.wantAcquired(filed, 0)
}

func TestPaddingFilesAreNoDrift(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.release.Pad()
	w.offer(w.release)
	w.job().plan().finish(download, promote, scan, stop)
	w.wantAcquired(filed, 0)
}

func TestJellyfinListsAShowThatIsInACollection(t *testing.T) {
	w := newWorld(t, chentest.Options{Jellyfin: true})
	w.Media.Collect()
	j := w.job().plan()
	j.finish(download, promote)
	j.start(scan)
	same(t, "finding", j.observe(scan, false), adapter.Done)
}

func TestADeadLinkIsTriedLessAndLessOften(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	j := w.job().plan()
	w.release.DeadLink = true
	w.offer(w.release)
	var pauses []time.Duration
	for h, waited := j.handler(), time.Duration(0); waited < j.steps[download].Deadline; {
		_, err := h.Recheck(t.Context(), j.call(download))
		waits(t, err, "link", "the next try is in")
		wait, _ := errors.AsType[*adapter.Wait](err)
		if pauses, waited = append(pauses, wait.After), waited+wait.After; len(pauses) > 40 || !slices.IsSorted(pauses) {
			t.Fatalf("the pauses are %v", pauses)
		}
	}
	same(t, "the first pause", pauses[0], 5*time.Minute)
	w.release.DeadLink = false
	w.offer(w.release)
	j.finish(download)
}
