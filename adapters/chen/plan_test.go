package chen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/chen/chentest"
	"github.com/ancientos/ancient/host/adapter"
)

func seeded(title string, seeders int) chentest.Release {
	r := chentest.Episode(title, 1000)
	r.Seeders = seeders
	return r
}

func TestTheReviewShowsWhatTheTorrentItselfSays(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.release.ListedSize = size + 5000
	w.offer(w.release)
	steps := w.job().plan().steps
	same(t, "infohash", steps[download].Fact("infohash"), w.release.Hash())
	same(t, "size", steps[download].Fact("size"), "300 kB (300,035 bytes)")
	contains(t, steps[download].Fact("files"), title+".mkv (300,000 bytes)", "release.nfo (35 bytes)")
	same(t, "destination", steps[promote].Fact("destination"), filepath.Join(w.Library, filed))
	same(t, "listed as", steps[scan].Fact("listed as"), "/tv/"+filed)
}

func TestRanking(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	huge := seeded("Pioneer.One.S01E02.1080p.REMUX", 900)
	huge.ListedSize = 30e9
	w.offer(
		seeded("Pioneer.Two.S01E02.1080p", 900), seeded("Pioneer.One.S01E03.1080p", 900), seeded("Pioneer.One.S01.1080p", 900),
		seeded("Pioneer.One.S01E01-E06.1080p", 900), seeded("Pioneer.One.S01E02.1080p.DEAD", 0), huge,
		seeded("Pioneer.One.S01E02.480p", 500), seeded("Pioneer.One.S01E02.720p", 90),
		seeded("Pioneer.One.S01E02.1080p.x265", 3), seeded("Pioneer One 1x02 1080p", 40),
	)
	for prefer, want := range map[string]string{
		"":                                  "Pioneer One 1x02 1080p",
		`prefer.terms = ["X265"]`:           "Pioneer.One.S01E02.1080p.x265",
		`prefer.resolutions = ["720p"]`:     "Pioneer.One.S01E02.720p",
		`prefer.reject = ["1080p", "720p"]`: "Pioneer.One.S01E02.480p",
		`prefer.min_seeders = 50`:           "Pioneer.One.S01E02.720p",
		`prefer.max_size = "40 GB"`:         "Pioneer.One.S01E02.1080p.REMUX",
	} {
		same(t, prefer, w.job(prefer).plan().steps[download].Fact("release"), want)
	}

	j := w.job().plan()
	contains(t, j.steps[download].Fact("chosen as"), "candidate 1 of 4", "1080p, 40 seeders")
	contains(t, j.steps[download].Fact("candidate 3"), "720p")
	holdsNoKey(t, fmt.Sprint(j.steps))
	j.params = `{"show":"Pioneer One","season":1.0,"episode":2,"candidate":3}`
	same(t, "the third candidate", j.plan().steps[download].Fact("release"), "Pioneer.One.S01E02.720p")
	j.params = `{"show":"Pioneer One","season":1,"episode":2,"candidate":5}`
	unavailable(t, j.tryPlan(), "from 1 to 4")
	j.params = `{"show":"Pioneer One","season":4,"episode":2}`
	unavailable(t, j.tryPlan(), "1 result for another show", "9 results for other episodes")
	j.params = `{"show":"Pioneer One s01e01 and","season":1,"episode":2}`
	unavailable(t, j.tryPlan(), "more than one episode")
	same(t, "torrents added by planning", w.QBittorrent.Requests("/add"), 0)
}

func TestUnsoundCandidatesArePassedOver(t *testing.T) {
	w, elsewhere := newWorld(t, chentest.Options{}), newWorld(t, chentest.Options{})
	program, stray := seeded(title+"-A", 99), seeded(title+"-B", 98)
	program.Files = append(program.Files, chentest.File{Name: program.Title + "/codec.exe", Data: []byte("x")})
	stray.Link = elsewhere.Indexer.URL + "/api"
	w.offer(w.release, program, stray)

	first := w.job().plan().steps[download]
	same(t, "release", first.Fact("release"), title)
	contains(t, first.Fact("chosen as"), "candidate 3 of 3", "executable", "leads away")
	same(t, "requests to the other server", elsewhere.Indexer.Requests(""), 0)
	w.offer(program)
	unavailable(t, w.job().tryPlan(), "no usable torrent", "codec.exe")
}

func TestDestination(t *testing.T) {
	for _, c := range []struct{ show, release, existing, want string }{
		{"pioneer one", title, "", filed},
		{"pioneer one", "Pioneer.One.2010.S01E02", "", "Pioneer One (2010)/Season 01/Pioneer One (2010) - S01E02.mkv"},
		{"Pioneer One", "pioneer.one.s01e02", "", filed},
		{"../Pioneer: One?", title, "", filed},
		{"pioneer one", title, "Pioneer One (2010) {tmdb-1}/Season 1/s01e01.mkv", "Pioneer One (2010) {tmdb-1}/Season 1/Pioneer One (2010) - S01E02.mkv"},
		{"Pioneer One (2024)", title, "Pioneer One (2010)/s01e02.mkv", "Pioneer One (2024)/Season 01/Pioneer One (2024) - S01E02.mkv"},
	} {
		w := newWorld(t, chentest.Options{})
		w.offer(seeded(c.release, 1))
		others := 0
		if c.existing != "" {
			w.put(c.existing, "kept")
			others++
		}
		j := w.job()
		j.params = fmt.Sprintf(`{"show":%q,"season":1,"episode":2}`, c.show)
		j.plan().finish(download, promote, scan, stop)
		w.wantAcquired(c.want, others)
	}
}

func TestShowsThatShareAName(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.offer(seeded("Pioneer.One.2010.S01E02", 1), seeded("Pioneer.One.2024.S01E02", 50))
	unavailable(t, w.job().tryPlan(), "2010 and 2024", "get pioneer one (2024) S01E02")
	w.put("Pioneer One (2010)/poster.jpg", "")
	same(t, "release", w.job().plan().steps[download].Fact("release"), "Pioneer.One.2010.S01E02")
	w.put("Pioneer One (2024)/poster.jpg", "")
	unavailable(t, w.job().tryPlan(), "several folders")
}

func TestTheYearComesFirstOnlyWhereAnotherShowHasTheName(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.put("Pioneer One (2010)/poster.jpg", "")
	dated, undated := seeded("Pioneer.One.2010.S01E02.720p", 1), seeded(title, 50)
	w.offer(dated, undated)
	same(t, "release", w.job().plan().steps[download].Fact("release"), undated.Title)
	w.offer(dated, undated, seeded("Pioneer.One.2024.S01E02", 50))
	same(t, "release", w.job().plan().steps[download].Fact("release"), dated.Title)
}

func TestLibraryAlreadyHasIt(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	w.put("PIONEER ONE (2010)/S1/pioneer.one.s01e01-e02.AVI", "old")
	unavailable(t, w.job().tryPlan(), "the library already has", "s01e01-e02.AVI")
	same(t, "searches", w.Indexer.Requests(""), 0)
}

func TestOneIndexerOfTwoIsDown(t *testing.T) {
	w, other := newWorld(t, chentest.Options{}), newWorld(t, chentest.Options{})
	other.Indexer.SetDown(true)
	j := w.job()
	j.config += fmt.Sprintf("[chen.indexer.another]\nurl = %q\napi_key = %q", other.Indexer.URL, chentest.IndexerKey)
	rank := j.plan().steps[download].Fact("chosen as")
	contains(t, rank, "indexer another", "does not answer")
	holdsNoKey(t, rank)
	w.Indexer.SetDown(true)
	unavailable(t, j.tryPlan(), "does not answer")
}

func TestMisconfigurationNamesTheSetting(t *testing.T) {
	for _, jellyfin := range []bool{false, true} {
		w := newWorld(t, chentest.Options{Jellyfin: jellyfin})
		server := map[bool]string{false: "[chen.plex]", true: "[chen.jellyfin]"}[jellyfin]
		for _, c := range []struct{ old, wrong, says string }{
			{chentest.IndexerKey, chentest.IndexerKey + "0", "api_key under [chen.indexer.demo]"},
			{"/api", "/apo", "url under [chen.indexer.demo]"},
			{chentest.Password, "wrong", "password under [chen.qbittorrent]"},
			{w.QBittorrent.URL + `"`, w.Indexer.URL + `"`, "url under [chen.qbittorrent]"},
			{chentest.MediaToken, "wrong", "under " + server},
			{chentest.MediaToken, "{secret.media}", "[secrets]"},
			{`"/tv"`, `"/movies"`, "library under " + server},
			{w.Media.URL + `"`, strings.Replace(w.Media.URL, "http", "https", 1) + `"`, "url under " + server},
			{`"/tv"`, `"/tv2"`, "library under " + server},
		} {
			j := w.job()
			j.config = strings.Replace(j.config, c.old, c.wrong, 1)
			unavailable(t, j.tryPlan(), c.says)
		}
		must(t, os.Remove(w.Library))
		unavailable(t, w.job().tryPlan(), "library under [chen]")
	}
}

func TestSettings(t *testing.T) {
	set, err := configure("", nil)
	must(t, err)
	unavailable(t, set.Capabilities[0].Handler.(adapter.Checker).Ready(), "[chen.indexer.NAME]")

	for setting, says := range map[string]string{
		`library = "tv"`:                   "absolute",
		`promote = "move"`:                 "link_or_copy",
		`prefer.max_size = "4"`:            "4 GB",
		`indexer.a.url = "localhost:9696"`: "http://",
		`indexer.a.url = "http://localhost/api?apikey=` + chentest.IndexerKey + `"`:    "its own setting",
		"plex.url = 'http://localhost'\njellyfin.url = 'http://localhost'":             "keep one",
		fmt.Sprintf("library = %q\ndownloads = %q", os.TempDir(), os.TempDir()+"/new"): "outside library",
	} {
		_, err := configure("[chen]\n"+setting, nil)
		failsWith[error](t, err, says)
	}
}

// Five failed logins get a machine banned, and reports probe once a second.
func TestABadPasswordIsTriedOnce(t *testing.T) {
	for _, version := range []string{"4.6", "5.2"} {
		w := newWorld(t, chentest.Options{QBittorrent: version})
		set, err := configure(strings.Replace(w.TOML(), chentest.Password, "wrong", 1), nil)
		must(t, err)
		for range 6 {
			must(t, set.Providers[0].Probe(t.Context()))
			unavailable(t, set.Providers[1].Probe(t.Context()), "refuses the login")
		}
		same(t, "logins", w.QBittorrent.Requests("/login"), 1)
	}
}

func TestLoggingIn(t *testing.T) {
	w := newWorld(t, chentest.Options{})
	secrets := adapter.NewSecrets(map[string]string{"qb": chentest.Password}, nil)
	for _, credentials := range []string{"username = 'admin'\npassword = '{secret.qb}'", "api_key = '{secret.qb}'"} {
		set, err := configure(fmt.Sprintf("[chen.qbittorrent]\nurl = %q\n%s", w.QBittorrent.URL, credentials), secrets)
		must(t, err)
		for range 3 {
			must(t, set.Providers[0].Probe(t.Context()))
		}
		w.QBittorrent.ExpireSessions()
		must(t, set.Providers[0].Probe(t.Context()))
		same(t, "logins", w.QBittorrent.Requests("/login"), 2)
	}
}

// BenchmarkPlan ranks 99 results for a library of many shows.
func BenchmarkPlan(b *testing.B) {
	for _, shows := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(shows), func(b *testing.B) {
			w, err := chentest.New(b.TempDir(), chentest.Options{})
			must(b, err)
			defer w.Close()
			for i := range shows {
				must(b, os.Mkdir(filepath.Join(w.Library, fmt.Sprintf("Show Number %d (2001)", i)), 0o755))
			}
			releases := make([]chentest.Release, 99)
			for i := range releases {
				releases[i] = seeded(fmt.Sprint(title, i), i)
			}
			w.Indexer.Offer(releases...)
			set, err := configure(w.TOML(), nil)
			must(b, err)
			for b.Loop() {
				_, err := set.Capabilities[0].Handler.Plan(b.Context(), adapter.Request{Params: []byte(request)})
				must(b, err)
			}
		})
	}
}
