package torznab_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/adapters/chen/internal/service"
	"github.com/ancientos/ancient/adapters/chen/internal/torznab"
	"github.com/ancientos/ancient/host/adapter"
)

const (
	key  = "s3cret-key"
	hash = "0123456789abcdef0123456789abcdef01234567"
)

var episode = release.Episode{Show: release.ParseShow("Bob's Café (2010)"), Season: 1, Number: 2}

func serve(t *testing.T, answer func(http.ResponseWriter, *http.Request) string) torznab.Indexer {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, answer(w, r))
	}))
	t.Cleanup(server.Close)
	return torznab.Indexer{Service: service.Service{Name: "indexer", Table: "chen.indexer.x", URL: server.URL + "/api", Key: key}}
}

func feed(items string) string { return "<rss><channel>" + items + "</channel></rss>" }

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, says string
		wait       time.Duration
	}{
		{200, `<error code="100" description="Invalid key ` + key + `"/>`, "api_key", 0},
		{200, `<error code="201" description="No such indexer"/>`, "No such indexer", 0},
		{410, `<error code="410" description="Indexer is disabled"/>`, "disabled", 0},
		{400, `<error code="900" description="Tracker timed out"/>`, "900", time.Minute},
		{429, ``, "429", 90 * time.Second},
		{401, ``, "api_key", 0},
		{302, ``, "url", 0},
		{200, `<html>Sign in</html>`, "something other than its API", 0},
	} {
		_, err := serve(t, func(w http.ResponseWriter, _ *http.Request) string {
			w.Header().Set("Retry-After", "90")
			w.WriteHeader(c.status)
			return c.body
		}).Search(t.Context(), episode)
		wait, waits := errors.AsType[*adapter.Wait](err)
		_, lacks := errors.AsType[*adapter.Unavailable](err)
		text := fmt.Sprint(err)
		if lacks != (c.wait == 0) || waits && wait.After != c.wait || !strings.Contains(text, c.says) || strings.Contains(text, key) {
			t.Errorf("%d %s: got %#v", c.status, c.body, err)
		}
	}
}

func TestAnIndexerWithoutTVSearchThatNeverRunsOutOfPages(t *testing.T) {
	listings, err := serve(t, func(_ http.ResponseWriter, r *http.Request) string {
		if r.FormValue("t") == "tvsearch" {
			return `<error code="203" description="Function not available"/>`
		}
		return feed(strings.Repeat("<item><title>"+r.FormValue("q")+"</title></item>", 100))
	}).Search(t.Context(), episode)
	if err != nil || len(listings) != 300 || listings[0].Title != "bobs cafe S01E02" || listings[0].Seeders != -1 {
		t.Fatalf("got %d listings, %v", len(listings), err)
	}
}

func TestARedirectToTheTrackerIsNotFollowed(t *testing.T) {
	for magnet, says := range map[string]string{"": "Redirect", "magnet:?xt=urn:btih:" + hash: hash} {
		indexer := serve(t, func(w http.ResponseWriter, r *http.Request) string {
			switch r.URL.Path {
			case "/download":
				http.Redirect(w, r, "/tracker", http.StatusFound)
			case "/tracker":
				t.Error("the redirect was followed")
			}
			return feed(`<item><link>http://` + r.Host + `/download</link><torznab:attr name="magneturl" value="` + magnet + `"/>` +
				`<torznab:attr name="minimumratio" value="1,5"/><torznab:attr name="minimumseedtime" value="172800"/></item>`)
		})
		listings, err := indexer.Search(t.Context(), episode)
		if err != nil || listings[0].MinimumRatio != 1.5 || listings[0].MinimumSeedTime != 48*time.Hour {
			t.Fatalf("got %+v, %v", listings, err)
		}
		if got, err := indexer.Fetch(t.Context(), listings[0]); !strings.Contains(fmt.Sprint(got.Hash, err), says) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestAMalformedRedirectDoesNotShowItsPasskey(t *testing.T) {
	indexer := serve(t, func(w http.ResponseWriter, r *http.Request) string {
		if r.URL.Path == "/download" {
			w.Header().Set("Location", "http://"+r.Host+"/100% free?passkey=private")
			w.WriteHeader(http.StatusFound)
		}
		return feed(`<item><link>http://` + r.Host + `/download</link></item>`)
	})
	listings, err := indexer.Search(t.Context(), episode)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := indexer.Fetch(t.Context(), listings[0]); err == nil || strings.Contains(err.Error(), "private") {
		t.Errorf("got %v", err)
	}
}

func TestOneBadItemDoesNotHideTheOthers(t *testing.T) {
	const good = "<item><title>Good</title></item>"
	for bad, readAs := range map[string]string{
		"<item><title>Salt & Pepper</title></item>":       "Salt & Pepper",
		"<item><title>Salt\x02Pepper</title></item>":      "Salt Pepper",
		"<item><title>Caf\xe9</title></item>":             "Caf\ufffd",
		"<item><title>Salt&nbsp;</title></item>":          "Salt&nbsp;",
		"<item><title>Salt&#2;</title></item>":            "",
		"<item><title>I <3 salt</title></item>":           "",
		"<item><title><![CDATA[Salt</title></item>":       "",
		"<item><title>Salt</title><description><b>no end": "",
	} {
		listings, err := serve(t, func(http.ResponseWriter, *http.Request) string {
			return `<?xml version="1.0" encoding="ISO-8859-1"?>` + feed("<title>A & B</title>"+good+bad+good)
		}).Search(t.Context(), episode)
		var titles string
		for _, listing := range listings {
			titles += listing.Title
		}
		if err != nil || titles != "Good"+readAs+"Good" {
			t.Errorf("%q: got %q, %v", bad, titles, err)
		}
	}
}

func FuzzFeed(f *testing.F) {
	f.Add("<item><title>Salt & Pepper\x02</title></item>")
	f.Add("<item><title><![CDATA[")
	var bad atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, feed("<item>"+bad.Load().(string)+"</item><item><title>Good</title></item>"))
	}))
	f.Cleanup(server.Close)
	f.Fuzz(func(t *testing.T, text string) {
		bad.Store(text)
		listings, err := torznab.Indexer{Service: service.Service{URL: server.URL}}.Search(t.Context(), episode)
		if err != nil || len(listings) == 0 || listings[len(listings)-1].Title != "Good" {
			t.Errorf("got %+v, %v", listings, err)
		}
	})
}
