package chentest

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
)

// Indexer is a Torznab endpoint. Like a loose tracker, it answers every search
// with all that it has. Its links hold the key and differ in each search.
type Indexer struct {
	standIn
	offered []published
	// swarm is all that was ever offered, by infohash.
	swarm map[string]published
}

type published struct {
	Release
	hash     string
	metainfo []byte
}

func newIndexer() *Indexer {
	x := &Indexer{swarm: map[string]published{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api", x.search)
	mux.HandleFunc("GET /1/api", x.search)
	mux.HandleFunc("GET /{hash}/download", x.download)
	x.start(mux)
	return x
}

// Offer replaces what the indexer lists.
func (x *Indexer) Offer(releases ...Release) {
	x.locked(func() {
		x.offered = nil
		for _, r := range releases {
			p := published{r, r.Hash(), r.Metainfo()}
			x.offered, x.swarm[p.hash] = append(x.offered, p), p
		}
	})
}

func (x *Indexer) seeded(hash string) (p published, ok bool) {
	x.locked(func() { p, ok = x.swarm[hash] })
	return p, ok
}

func (x *Indexer) search(w http.ResponseWriter, r *http.Request) {
	reply(w, `<?xml version="1.0" encoding="UTF-8"?>`)
	if key := r.FormValue("apikey"); key != IndexerKey {
		reply(w, `<error code="100" description="Invalid API Key %s"/>`, html.EscapeString(key))
		return
	}
	if r.FormValue("t") == "caps" {
		reply(w, `<caps><searching><tv-search available="yes" supportedParams="q,season,ep"/></searching></caps>`)
		return
	}
	reply(w, `<rss version="2.0" xmlns:torznab="http://torznab.com/schemas/2015/feed"><channel>`)
	for _, p := range x.offered {
		link := cmp.Or(p.Link, fmt.Sprintf("http://%s/%s/download?apikey=%s&iv=%d", r.Host, p.hash, IndexerKey, x.counts["/api"]))
		reply(w, `<item><title>%s</title><guid>%[2]s</guid><link>%[2]s</link><size>%[3]d</size>`+
			`<enclosure url="%[2]s" length="%[3]d" type="application/x-bittorrent"/>`,
			html.EscapeString(p.Title), html.EscapeString(link), cmp.Or(p.ListedSize, p.size()))
		const attribute = `<torznab:attr name="%s" value="%v"/>`
		reply(w, attribute, "seeders", p.Seeders)
		reply(w, attribute, "infohash", strings.ToUpper(p.hash))
		if p.MinimumRatio > 0 || p.MinimumSeedTime > 0 {
			reply(w, attribute, "minimumratio", p.MinimumRatio)
			reply(w, attribute, "minimumseedtime", int(p.MinimumSeedTime.Seconds()))
		}
		reply(w, `</item>`)
	}
	reply(w, `</channel></rss>`)
}

func (x *Indexer) download(w http.ResponseWriter, r *http.Request) {
	switch p, ok := x.swarm[r.PathValue("hash")]; {
	case r.FormValue("apikey") != IndexerKey:
		w.WriteHeader(http.StatusUnauthorized)
	case !ok:
		w.WriteHeader(http.StatusNotFound)
	case p.DeadLink:
		w.WriteHeader(http.StatusInternalServerError)
	case p.Magnet:
		fields := url.Values{"dn": {p.Title}}
		if p.Tracker != "" {
			fields.Set("tr", p.Tracker)
		}
		w.Header().Set("Location", "magnet:?xt=urn:btih:"+strings.ToUpper(p.hash)+"&"+fields.Encode())
		w.WriteHeader(http.StatusMovedPermanently)
	default:
		reply(w, "%s", p.metainfo)
	}
}
