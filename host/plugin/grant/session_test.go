package grant_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
)

const secret = "k3y+value"

func session(t testing.TB, asked manifest.Access, places map[string]string) *grant.Session {
	h := home.Home{Dir: t.TempDir()}
	g, err := grant.Propose(h, "hash", asked, grant.Choices{Places: places}, new(grant.Grant))
	if err != nil {
		t.Fatal(err)
	}
	secrets := adapter.NewSecrets(map[string]string{"key": secret}, nil)
	return &grant.Session{Home: h, Grant: g, Secrets: secrets, Revoked: func() bool { return false }}
}

// FuzzHTTP checks that whatever reaches the server is within the grant, however
// the server reads its path, and that the secret never comes back.
func FuzzHTTP(f *testing.F) {
	for _, rest := range []string{"/base/open/a?key=mine&b=;", "/base/open/%2e%2e/x", "/basement/open/a", "/base/open/a/./b", "/base/open/a b#c"} {
		f.Add("GET", rest)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || !strings.HasPrefix(path.Clean(r.URL.Path), "/base/open/") || r.URL.Query().Get("key") != secret {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = w.Write([]byte("\xff" + r.URL.RawQuery))
	}))
	defer server.Close()
	asked := manifest.Access{Services: []manifest.Service{{
		Name: "s", Read: []manifest.Route{"GET /open/**"}, Query: map[string]string{"key": "{secret.key}"},
	}}}
	base := session(f, asked, map[string]string{"s": server.URL + "/base/"})
	f.Fuzz(func(t *testing.T, method, rest string) {
		s := *base
		request, _ := json.Marshal(map[string]string{"method": method, "url": server.URL + "/" + strings.TrimPrefix(rest, "/")})
		answer := s.Answer(t.Context(), worker.Ask{Op: worker.OpHTTP, Request: string(request)})
		if answer.Status == http.StatusForbidden || answer.Status == http.StatusOK && !strings.Contains(string(answer.Data), "key=[secret key]") {
			t.Errorf("%s gave %d %q", request, answer.Status, answer.Data)
		}
	})
}

func TestAFileKeepsItsBytesAndMode(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "a")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(file)
	s := session(t, manifest.Access{Folders: []manifest.Folder{{Name: "f", Write: true}}}, map[string]string{"f": dir})
	s.Acting = true
	const binary = "\x00\xff\xfe\r\n"
	s.Answer(t.Context(), worker.Ask{Op: worker.OpFile, Request: `{"op": "write", "folder": "f", "path": "a"}`, Body: []byte(binary)})
	answer := s.Answer(t.Context(), worker.Ask{Op: worker.OpFile, Request: `{"op": "read", "folder": "f", "path": "a"}`})
	if string(answer.Data) != binary {
		t.Errorf("the file reads back as %+v", answer)
	}
	if after, err := os.Stat(file); err != nil || after.Mode() != before.Mode() {
		t.Errorf("the file's mode was %v, and it is now %+v, %v", before.Mode(), after, err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestASecretIsStrippedHoweverAServerEscapesIt(t *testing.T) {
	for reply, want := range map[string]string{
		`to /login?key=k3y%2bvalue now`:        `to [secret key] now`,
		`{"key":"k3y\u002Bvalue","n":1}`:       `{"key":"[secret key]","n":1}`,
		`{"says":"\"k3y\u002bvalue\""}`:        `{"says":"\"[secret key]\""}`,
		`<b>k3y&#43;value</b>`:                 `<b>[secret key]</b>`,
		`/a?key=k3y+value&b=%20`:               `/a?key=[secret key]&b=%20`,
		`100% of a%2Fb &amp; "\u00e9\/" stay\`: `100% of a%2Fb &amp; "\u00e9\/" stay\`,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", reply)
			_, _ = w.Write([]byte(reply))
		}))
		asked := manifest.Access{Services: []manifest.Service{{Name: "s", Read: []manifest.Route{"GET /"}}}}
		s := session(t, asked, map[string]string{"s": server.URL})
		answer := s.Answer(t.Context(), worker.Ask{Op: worker.OpHTTP, Request: `{"url": "` + server.URL + `"}`})
		server.Close()
		var headers struct{ Location string }
		if err := json.Unmarshal([]byte(answer.Headers), &headers); err != nil || headers.Location != want || string(answer.Data) != want {
			t.Errorf("%s came back as %s and %s (%v), want %s", reply, headers.Location, answer.Data, err, want)
		}
	}
}
