package chentest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/anacrolix/torrent/bencode"
)

// QBittorrent is the Web API of one version. It downloads what the indexer offers.
type QBittorrent struct {
	standIn
	version string
	// downloads is the folder on this machine, and seenAs its path to qBittorrent.
	downloads, seenAs string
	indexer           *Indexer

	session   int
	duration  time.Duration
	onAdd     func(*Transfer)
	transfers []*Transfer

	removeAtRatioZero bool
}

func newQBittorrent(version, downloads, seenAs string, indexer *Indexer) *QBittorrent {
	q := &QBittorrent{version: version, downloads: downloads, seenAs: seenAs, indexer: indexer, onAdd: func(*Transfer) {}}
	stop, start := "stop", "start"
	if version == "4.6" {
		stop, start = "pause", "resume"
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/v2/auth/login", q.login)
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /api/v2/app/webapiVersion":  q.apiVersion,
		"GET /api/v2/torrents/info":      q.info,
		"GET /api/v2/torrents/files":     q.files,
		"POST /api/v2/torrents/add":      q.add,
		"POST /api/v2/torrents/addTags":  q.each(func(t *Transfer, r *http.Request) { t.Tags += ", " + r.FormValue("tags") }),
		"POST /api/v2/torrents/" + stop:  q.each(q.stop),
		"POST /api/v2/torrents/" + start: q.each(q.resume),
	} {
		mux.HandleFunc(pattern, q.guard(handler))
	}
	q.start(mux)
	return q
}

func (q *QBittorrent) newest() bool { return q.version == "5.2" }

func (q *QBittorrent) cookie() string {
	if q.newest() {
		return fmt.Sprint("QBT_SID_8080=session", q.session)
	}
	return fmt.Sprint("SID=session", q.session)
}

func (q *QBittorrent) guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Cookie") == q.cookie() || q.newest() && r.Header.Get("Authorization") == "Bearer "+Password {
			next(w, r)
		} else {
			http.Error(w, "Forbidden", http.StatusForbidden)
		}
	}
}

// answer gives 5.2's status, or the word that earlier versions send with HTTP 200.
func (q *QBittorrent) answer(w http.ResponseWriter, status int, word string) {
	if q.newest() {
		w.WriteHeader(status)
	} else {
		reply(w, "%s", word)
	}
}

func (q *QBittorrent) login(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("username") != Username || r.FormValue("password") != Password {
		q.answer(w, http.StatusUnauthorized, "Fails.")
		return
	}
	w.Header().Set("Set-Cookie", q.cookie()+"; HttpOnly; path=/; SameSite=Strict")
	q.answer(w, http.StatusNoContent, "Ok.")
}

func (q *QBittorrent) apiVersion(w http.ResponseWriter, _ *http.Request) {
	reply(w, "%s", map[string]string{"4.6": "2.9.3", "5.0": "2.11.2", "5.2": "2.15.1"}[q.version])
}

func (q *QBittorrent) info(w http.ResponseWriter, r *http.Request) {
	q.transfers = slices.DeleteFunc(q.transfers, func(t *Transfer) bool {
		return q.removeAtRatioZero && !t.unlimited && q.duration == 0 && t.written
	})
	listed := []*Transfer{}
	for _, t := range q.transfers {
		if hashes := r.FormValue("hashes"); (hashes == "" || hashes == t.ID) && strings.Contains(t.Tags, r.FormValue("tag")) {
			q.advance(t)
			listed = append(listed, t)
		}
	}
	replyJSON(w, listed)
}

func (q *QBittorrent) files(w http.ResponseWriter, r *http.Request) {
	at := slices.IndexFunc(q.transfers, func(t *Transfer) bool { return t.ID == r.FormValue("hash") })
	if at < 0 {
		http.NotFound(w, r)
		return
	}
	type file struct {
		Index    int     `json:"index"`
		Name     string  `json:"name"`
		Size     int     `json:"size"`
		Progress float64 `json:"progress"`
	}
	files := []file{}
	if t := q.transfers[at]; t.State != "metaDL" {
		for i, f := range t.Release.Files {
			if !f.IsPadding() {
				files = append(files, file{i, f.Name, len(f.Data), t.Progress})
			}
		}
	}
	replyJSON(w, files)
}

func (q *QBittorrent) add(w http.ResponseWriter, r *http.Request) {
	hash, _, _ := strings.Cut(strings.TrimPrefix(r.FormValue("urls"), "magnet:?xt=urn:btih:"), "&")
	state := "metaDL"
	if file, _, err := r.FormFile("torrents"); err == nil {
		var m metainfo
		_ = bencode.NewDecoder(file).Decode(&m) // what cannot be read has no known hash
		hash, state = m.hash(), "downloading"
	}
	p, known := q.indexer.seeded(hash)
	if !known || slices.ContainsFunc(q.transfers, func(t *Transfer) bool { return t.HashV1 == hash }) {
		q.answer(w, http.StatusConflict, "Fails.")
		return
	}
	t := &Transfer{
		ID: hash, HashV1: hash, State: state, SavePath: r.FormValue("savepath"), Tags: r.FormValue("tags"),
		Release: p.Release, stopAtMetadata: r.FormValue("stopCondition") == "MetadataReceived", since: time.Now(),
		unlimited: r.FormValue("ratioLimit") == "-1",
	}
	q.onAdd(t)
	q.transfers = append(q.transfers, t)
	if q.newest() {
		reply(w, `{"added_torrent_ids":[%q],"failure_count":0,"pending_count":0,"success_count":1}`, t.ID)
	} else {
		reply(w, "Ok.")
	}
}

// each applies a command to the named transfers, and ignores unknown ones.
func (q *QBittorrent) each(command func(*Transfer, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for _, t := range q.transfers {
			if hashes := r.FormValue("hashes"); hashes == t.ID || hashes == "all" {
				command(t, r)
			}
		}
		q.answer(w, http.StatusNoContent, "")
	}
}

func (q *QBittorrent) stop(t *Transfer, _ *http.Request) {
	if t.State = q.stopped() + "DL"; t.Progress == 1 {
		t.State = q.stopped() + "UP"
	}
}

func (q *QBittorrent) resume(t *Transfer, _ *http.Request) {
	if t.State, t.since = "downloading", time.Now(); t.Progress == 1 {
		t.State = "stalledUP"
	}
}
