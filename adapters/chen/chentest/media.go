package chentest

import (
	"cmp"
	"encoding/json"
	"html"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Media is Plex or Jellyfin. It lists a file some time after a scan has seen it.
type Media struct {
	standIn
	jellyfin bool
	// library is the folder on this machine, and seenAs its path to the server.
	library, seenAs string

	delay     time.Duration
	title     string
	collected bool
	seen      []Scanned
}

// Scanned is a file as a scan found it, by the server's path.
type Scanned struct {
	Path string
	Size int64
	at   time.Time
}

func newMedia(jellyfin bool, library, seenAs string) *Media {
	m := &Media{jellyfin: jellyfin, library: library, seenAs: seenAs}
	header, value, mux := "X-Plex-Token", MediaToken, m.plex()
	if jellyfin {
		header, value, mux = "Authorization", `MediaBrowser Token="`+MediaToken+`"`, m.jellyfinAPI()
	}
	m.start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(header) == value {
			mux.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	return m
}

// SetDelay sets how long after a scan its files are listed.
func (m *Media) SetDelay(delay time.Duration) { m.locked(func() { m.delay = delay }) }

// SetTitle gives every show a title other than its folder's name.
func (m *Media) SetTitle(title string) { m.locked(func() { m.title = title }) }

// Collect puts every show in a Jellyfin collection.
func (m *Media) Collect() { m.locked(func() { m.collected = true }) }

// List makes the server list a path from the start.
func (m *Media) List(path string) { m.locked(func() { m.seen = append(m.seen, Scanned{Path: path}) }) }

// Scanned returns what every scan has seen.
func (m *Media) Scanned() (seen []Scanned) {
	m.locked(func() { seen = slices.Clone(m.seen) })
	return seen
}

// scan accepts any path, as the real servers do.
func (m *Media) scan(folder string) {
	relative, inside := strings.CutPrefix(folder, m.seenAs+"/")
	entries, _ := os.ReadDir(filepath.Join(m.library, relative))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && inside {
			m.seen = append(m.seen, Scanned{folder + "/" + entry.Name(), info.Size(), time.Now()})
		}
	}
}

type show struct {
	id, title, folder string
	files             []string
}

// shows groups the listed files by their show's folder.
func (m *Media) shows(id string) (shows []show) {
	for _, file := range m.seen {
		if time.Since(file.at) < m.delay {
			continue
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(file.Path, m.seenAs+"/"), "/")
		at := slices.IndexFunc(shows, func(s show) bool { return s.folder == m.seenAs+"/"+name })
		if at < 0 {
			at = len(shows)
			shows = append(shows, show{id: strconv.Itoa(100 + at), title: cmp.Or(m.title, name), folder: m.seenAs + "/" + name})
		}
		shows[at].files = append(shows[at].files, file.Path)
	}
	return slices.DeleteFunc(shows, func(s show) bool { return id != "" && s.id != id })
}

func (m *Media) plex() *http.ServeMux {
	mux := http.NewServeMux()
	list := func(w http.ResponseWriter, r *http.Request) {
		reply(w, `<MediaContainer>`)
		for _, s := range m.shows(r.PathValue("id")) {
			if r.FormValue("type") == "2" {
				reply(w, `<Directory ratingKey="%s" type="show" title="%s"/>`, s.id, html.EscapeString(s.title))
				continue
			}
			for _, file := range s.files {
				reply(w, `<Video type="episode"><Media><Part file="%s"/></Media></Video>`, html.EscapeString(file))
			}
		}
		reply(w, `</MediaContainer>`)
	}
	mux.HandleFunc("GET /library/sections", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, `<MediaContainer><Directory key="1" type="movie"><Location path="/movies"/></Directory>`+
			`<Directory key="2" type="show"><Location path="%s"/></Directory></MediaContainer>`, m.seenAs)
	})
	mux.HandleFunc("GET /library/sections/2/refresh", func(_ http.ResponseWriter, r *http.Request) { m.scan(r.FormValue("path")) })
	mux.HandleFunc("GET /library/sections/2/all", list)
	mux.HandleFunc("GET /library/metadata/{id}/allLeaves", list)
	return mux
}

func (m *Media) jellyfinAPI() *http.ServeMux {
	type item struct {
		ID         string `json:"Id"`
		Name, Path string
	}
	type page struct{ Items []item }
	mux := http.NewServeMux()
	mux.HandleFunc("GET /Library/VirtualFolders", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, `[{"CollectionType":"movies","Locations":["/movies"]},{"CollectionType":"tvshows","Locations":[%q]}]`, m.seenAs)
	})
	mux.HandleFunc("POST /Library/Media/Updated", func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Updates []item }
		_ = json.NewDecoder(r.Body).Decode(&body) // what cannot be read scans nothing
		for _, update := range body.Updates {
			if len(m.seen) > 0 { // a library that it has only seen empty is unknown to it
				m.scan(update.Path)
			}
		}
		w.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc("POST /Library/Refresh", func(w http.ResponseWriter, _ *http.Request) {
		seasons, _ := fs.Glob(os.DirFS(m.library), "*/*") // the pattern is sound
		for _, season := range seasons {
			m.scan(m.seenAs + "/" + season)
		}
		w.WriteHeader(http.StatusNoContent)
	})
	mux.HandleFunc("GET /Items", func(w http.ResponseWriter, r *http.Request) {
		if m.collected && r.FormValue("collapseBoxSetItems") != "false" {
			replyJSON(w, page{[]item{{"1", "Favourites", "/config/data/collections/Favourites [boxset]"}}})
			return
		}
		var found page
		for _, s := range m.shows("") {
			found.Items = append(found.Items, item{s.id, s.title, s.folder})
		}
		replyJSON(w, found)
	})
	mux.HandleFunc("GET /Shows/{id}/Episodes", func(w http.ResponseWriter, r *http.Request) {
		var found page
		for _, s := range m.shows(r.PathValue("id")) {
			for _, file := range s.files {
				found.Items = append(found.Items, item{Path: file})
			}
		}
		replyJSON(w, found)
	})
	return mux
}
