// Package chentest has stand-ins, on loopback, for the services that Chen uses.
// They answer as the real ones are documented to, traps included.
package chentest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// The credentials that the stand-ins accept.
const (
	IndexerKey = "indexer-key-7f3a91"
	Username   = "admin"
	Password   = "qbittorrent-password-52c8"
	MediaToken = "media-token-e40b6d"
)

// The folders as the services see them, as if from containers.
const (
	RemoteDownloads = "/downloads"
	RemoteLibrary   = "/tv"
)

// Options choose the stand-ins.
type Options struct {
	// QBittorrent is "4.6", "5.0" or "5.2" (the default).
	QBittorrent string
	// Jellyfin takes the place of Plex.
	Jellyfin bool
	// Library is the library's folder, if not one beside the downloads.
	Library string
	// SameFolders makes the services see the folders as Ancient does, with no containers.
	SameFolders bool
}

// World is an indexer, a downloader and a media server around two real folders.
type World struct {
	Library, Downloads string
	Indexer            *Indexer
	QBittorrent        *QBittorrent
	Media              *Media
}

// New starts the stand-ins, with their folders in dir.
func New(dir string, options Options) (*World, error) {
	w := &World{Library: cmp.Or(options.Library, filepath.Join(dir, "tv")), Downloads: filepath.Join(dir, "downloads")}
	if err := errors.Join(os.MkdirAll(w.Library, 0o755), os.MkdirAll(w.Downloads, 0o755)); err != nil {
		return nil, err
	}
	downloads, library := RemoteDownloads, RemoteLibrary
	if options.SameFolders {
		downloads, library = w.Downloads, w.Library
	}
	w.Indexer = newIndexer()
	w.QBittorrent = newQBittorrent(cmp.Or(options.QBittorrent, "5.2"), w.Downloads, downloads, w.Indexer)
	w.Media = newMedia(options.Jellyfin, w.Library, library)
	return w, nil
}

// Close stops the stand-ins.
func (w *World) Close() {
	w.Indexer.server.Close()
	w.QBittorrent.server.Close()
	w.Media.server.Close()
}

// TOML returns the [chen] table for this world, with any extra lines under it.
func (w *World) TOML(extra ...string) string {
	media := fmt.Sprintf("[chen.plex]\nurl = %q\ntoken = %q", w.Media.URL, MediaToken)
	if w.Media.jellyfin {
		media = fmt.Sprintf("[chen.jellyfin]\nurl = %q\napi_key = %q", w.Media.URL, MediaToken)
	}
	return fmt.Sprintf(`
[chen]
library = %q
downloads = %q
%s

[chen.indexer.demo]
url = "%s/api"
api_key = %q

[chen.qbittorrent]
url = %q
username = %q
password = %q
downloads = %q

%s
library = %q
`, w.Library, w.Downloads, strings.Join(extra, "\n"), w.Indexer.URL, IndexerKey,
		w.QBittorrent.URL, Username, Password, w.QBittorrent.seenAs, media, w.Media.seenAs)
}

// standIn is what the stand-ins share. Their handlers run one at a time, under mu.
type standIn struct {
	URL     string
	server  *httptest.Server
	handler http.Handler

	mu       sync.Mutex
	down     bool
	unrouted bool
	counts   map[string]int
	after    func(path string)
}

func (s *standIn) start(handler http.Handler) {
	s.counts = map[string]int{}
	s.handler, s.server = handler, httptest.NewUnstartedServer(s)
	s.server.Start()
	s.URL = s.server.URL
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if after := s.serve(w, r); after != nil {
		after(r.URL.Path)
	}
}

func (s *standIn) serve(w http.ResponseWriter, r *http.Request) func(string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		panic(http.ErrAbortHandler)
	}
	if s.unrouted {
		http.NotFound(w, r)
		return nil
	}
	s.counts[r.URL.Path]++
	s.handler.ServeHTTP(w, r)
	return s.after
}

func (s *standIn) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// SetDown makes the service drop every request.
func (s *standIn) SetDown(down bool) { s.locked(func() { s.down = down }) }

// SetUnrouted answers every request as a reverse proxy does for a stopped container.
func (s *standIn) SetUnrouted(unrouted bool) { s.locked(func() { s.unrouted = unrouted }) }

// AfterRequest calls hook once a request has taken effect, before its reply is sent.
func (s *standIn) AfterRequest(hook func(path string)) { s.locked(func() { s.after = hook }) }

// Requests counts the requests so far whose path ends in suffix.
func (s *standIn) Requests(suffix string) (n int) {
	s.locked(func() {
		for path, count := range s.counts {
			if strings.HasSuffix(path, suffix) {
				n += count
			}
		}
	})
	return n
}

// reply writes text. A client that has gone is no concern of a stand-in.
func reply(w http.ResponseWriter, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func replyJSON(w http.ResponseWriter, value any) { _ = json.NewEncoder(w).Encode(value) }
