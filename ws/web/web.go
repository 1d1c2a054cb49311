// Package web serves the console, the core module and its JavaScript client.
// All of them are public: nothing here holds a secret or needs a token.
package web

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/ancientos/ancient/ws/js"
)

//go:embed static
var static embed.FS

// The edge worker reads the same file, so both send the same headers.
//
//go:embed serving.json
var servingJSON []byte

type site struct {
	Headers map[string]string `json:"headers"`
	Types   map[string]string `json:"types"`
	assets  map[string]*asset
}

// Handler serves the console at the root, with core as /core.wasm. It does no
// work until its first request.
func Handler(core []byte) http.Handler {
	load := sync.OnceValues(func() (*site, error) { return loadSite(core) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site, err := load()
		if err != nil {
			http.Error(w, "The console is damaged: "+err.Error(), http.StatusInternalServerError)
			return
		}
		site.serve(w, r)
	})
}

func loadSite(core []byte) (*site, error) {
	s := &site{assets: map[string]*asset{}}
	if err := json.Unmarshal(servingJSON, s); err != nil {
		return nil, err
	}
	s.add("/core.wasm", core)
	s.add("/ancient.js", js.Source)
	err := fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := static.ReadFile(name)
		s.add(strings.TrimPrefix(name, "static"), content)
		return err
	})
	s.assets["/"] = s.assets["/index.html"]
	return s, err
}

func (s *site) add(name string, content []byte) {
	s.assets[name] = newAsset(s.Types[path.Ext(name)], content)
}

func (s *site) serve(w http.ResponseWriter, r *http.Request) {
	for name, value := range s.Headers {
		w.Header().Set(name, value)
	}
	asset, found := s.assets[r.URL.Path]
	switch {
	case !found:
		http.NotFound(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "Only GET and HEAD are served here.", http.StatusMethodNotAllowed)
	default:
		asset.serve(w, r)
	}
}
