// Package web serves the console, the core module and its JavaScript client.
// All of them are public: nothing here holds a secret or needs a token.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"hash"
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
	digest  hash.Hash
	// release is a path that changes with any file. The page loads its styles
	// and code from under it, so a browser can keep them without asking again.
	release string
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
	s := &site{assets: map[string]*asset{}, digest: sha256.New()}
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
	if err != nil {
		return nil, err
	}

	s.release = fmt.Sprintf("/v/%x", s.digest.Sum(nil)[:8])
	page, err := static.ReadFile("static/index.html")
	for _, folder := range []string{"css/", "js/"} {
		page = bytes.ReplaceAll(page, []byte(`="`+folder), []byte(`=".`+s.release+"/"+folder))
	}
	s.add("/index.html", page)
	s.assets["/"] = s.assets["/index.html"]
	return s, err
}

func (s *site) add(name string, content []byte) {
	s.assets[name] = newAsset(s.Types[path.Ext(name)], content)
	_, _ = s.digest.Write(content) // a hash takes every write
}

func (s *site) serve(w http.ResponseWriter, r *http.Request) {
	for name, value := range s.Headers {
		w.Header().Set(name, value)
	}
	name, released := strings.CutPrefix(r.URL.Path, s.release)
	asset, found := s.assets[name]
	switch {
	case !found:
		http.NotFound(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "Only GET and HEAD are served here.", http.StatusMethodNotAllowed)
	default:
		if released {
			w.Header().Set("Cache-Control", "max-age=31536000, immutable")
		}
		asset.serve(w, r)
	}
}
