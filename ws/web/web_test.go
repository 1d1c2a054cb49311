package web_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/ancientos/ancient/ws/web"
)

func get(handler http.Handler, path string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, path, nil)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func TestTheCoreIsServedWholeCompressedAndCached(t *testing.T) {
	core, err := os.ReadFile("../../host/sandbox/core.wasm")
	if err != nil {
		t.Fatal(err)
	}
	handler := web.Handler(core)

	packed := get(handler, "/core.wasm", "Accept-Encoding", "br, GZip;q=0.5")
	if size := packed.Body.Len(); size > 1_500_000 {
		t.Errorf("the compressed core has %d bytes; the limit is 1.5 MB", size)
	}
	reader, err := gzip.NewReader(packed.Body)
	if err != nil {
		t.Fatal(err)
	}
	if unpacked, err := io.ReadAll(reader); err != nil || !bytes.Equal(unpacked, core) {
		t.Errorf("the compressed core differs from the module: %v", err)
	}

	etag := packed.Header().Get("ETag")
	if again := get(handler, "/core.wasm", "Accept-Encoding", "gzip", "If-None-Match", etag); again.Code != http.StatusNotModified {
		t.Errorf("a cached copy got status %d", again.Code)
	}
	if upgraded := get(web.Handler(core[1:]), "/core.wasm", "Accept-Encoding", "gzip", "If-None-Match", etag); upgraded.Code != http.StatusOK {
		t.Errorf("the copy of an older core got status %d", upgraded.Code)
	}
	for _, accepted := range []string{"", "identity", "gzip;q=0"} {
		plain := get(handler, "/core.wasm", "Accept-Encoding", accepted, "If-None-Match", etag)
		if !bytes.Equal(plain.Body.Bytes(), core) || plain.Header().Get("Content-Type") != "application/wasm" {
			t.Errorf("Accept-Encoding %q did not get the plain module", accepted)
		}
	}
}

func TestEveryFileHasATypeAndThePolicyAndWritesNoMarkup(t *testing.T) {
	handler := web.Handler(nil)
	markupSink := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write`)
	err := fs.WalkDir(os.DirFS("static"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		response := get(handler, "/"+name)
		policy := response.Header().Get("Content-Security-Policy")
		if response.Code != http.StatusOK || response.Header().Get("Content-Type") == "" {
			t.Errorf("%s: status %d, type %q", name, response.Code, response.Header().Get("Content-Type"))
		}
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "'unsafe-") {
			t.Errorf("%s: policy %q", name, policy)
		}
		if sink := markupSink.Find(response.Body.Bytes()); sink != nil {
			t.Errorf("%s uses %s", name, sink)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestOtherRequestsAreRefused(t *testing.T) {
	handler := web.Handler(nil)
	for _, path := range []string{"/js", "/js/", "/serving.json", "/../web.go", "/static/index.html"} {
		if code := get(handler, path).Code; code != http.StatusNotFound {
			t.Errorf("GET %s: status %d", path, code)
		}
	}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/", nil))
	if response.Code != http.StatusMethodNotAllowed {
		t.Errorf("POST /: status %d", response.Code)
	}
}

func TestThePageLoadsFilesThatAreKeptUntilAnUpgrade(t *testing.T) {
	handler, upgraded := web.Handler([]byte("one")), web.Handler([]byte("two"))
	page := get(handler, "/")
	if policy := page.Header().Get("Cache-Control"); policy != "no-cache" {
		t.Errorf("the page has Cache-Control %q", policy)
	}
	links := regexp.MustCompile(`="\.?/?([^"]+\.(?:css|js))"`).FindAllStringSubmatch(page.Body.String(), -1)
	if len(links) == 0 {
		t.Fatal("the page loads nothing")
	}
	for _, link := range links {
		path := "/" + link[1]
		if file := get(handler, path); file.Code != http.StatusOK || !strings.Contains(file.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s: status %d, Cache-Control %q", path, file.Code, file.Header().Get("Cache-Control"))
		}
		if file := get(upgraded, path); file.Code != http.StatusNotFound || file.Header().Get("Cache-Control") != "no-cache" {
			t.Errorf("%s after an upgrade: status %d, Cache-Control %q", path, file.Code, file.Header().Get("Cache-Control"))
		}
	}
}
