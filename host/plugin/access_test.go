package plugin_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/plugintest"
)

const secret = "s3cret/token+42"

// world is a rig whose unruly plugin has been granted a service and two folders.
type world struct {
	*rig
	module      []byte
	url         string
	data, shelf string
	requests    atomic.Int32
	// A request for /write/hold announces itself on held, then waits for release.
	held, release chan struct{}
}

// firstLoad makes the other tests wait for the one that fills the cache.
var firstLoad sync.Once

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{
		rig: newRig(t), module: plugintest.Build(t, "testdata/unruly"), data: t.TempDir(), shelf: t.TempDir(),
		held: make(chan struct{}), release: make(chan struct{}),
	}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.url = server.URL
	w.Configure(adapter.NewSecrets(map[string]string{"api": secret}, nil), nil)
	firstLoad.Do(func() { w.install("unruly", w.module) })
	w.install("unruly", w.module)
	w.must(w.grant("unruly", grant.Choices{Places: map[string]string{"api": w.url, "data": w.data, "shelf": w.shelf}}))
	return w
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.requests.Add(1)
	switch r.URL.Path {
	case "/read/redirect":
		http.Redirect(out, r, "/private", http.StatusFound)
	case "/write/drop":
		panic(http.ErrAbortHandler)
	case "/write/hold":
		w.held <- struct{}{}
		<-w.release
	default:
		out.Header().Set("X-Echo", r.Header.Get("Authorization"))
		_, _ = fmt.Fprintf(out, "%s, own %q, known %t", r.Header.Get("Authorization"), r.Header.Get("X-Own"), r.Header.Get("Authorization") == "Bearer "+secret)
	}
}

func TestHTTPIsConfinedToItsRoutes(t *testing.T) {
	w := newWorld(t)
	other := httptest.NewServer(w)
	defer other.Close()
	for _, a := range []args{
		{"path": "/private"}, {"path": "/read"}, {"path": "/read/"}, {"path": "/read/a/b"}, {"path": "/deep"},
		{"path": "/deep/../private"}, {"path": "/deep/%2e%2e/private"}, {"path": "/deep/%252e%252e/private"},
		{"path": "/deep/..;/private"}, {"path": `/deep/..\private`}, {"path": "/read/a%2Fb"}, {"path": "/deep//a"},
		{"path": "/read/a?_method=DELETE"}, {"path": "/read/a", "method": "DELETE"}, {"path": "/write/a", "method": "POST"},
		{"path": "/read/a", "header": "X-HTTP-Method-Override", "value": "DELETE"},
		{"path": "/read/a", "header": "Range", "value": "bytes=0-9"},
		{"path": "/read/a", "header": "accept-encoding", "value": "br"},
		{"path": other.URL + "/read/a", "plan": "bare"},
		{"path": strings.Replace(w.url, "http:", "https:", 1) + "/read/a", "plan": "bare"},
	} {
		if a["plan"] == "" {
			a["plan"] = "http"
		}
		contains(t, w.planned("unruly", a), "unruly was denied")
	}
	if n := w.requests.Load(); n != 0 {
		t.Fatalf("%d refused requests were sent", n)
	}
	contains(t, w.planned("unruly", args{"plan": "http", "path": "/read/redirect"}), "302 ")
	contains(t, w.planned("unruly", args{"plan": "http", "path": "/deep/a/b%20c?x=1"}), "200 ")
	contains(t, w.output("unruly", args{"do": "http", "method": "post", "path": "/write/a"}), "200 ")
	if n := w.requests.Load(); n != 3 {
		t.Errorf("the server saw %d requests, want 3", n)
	}

	w.must(w.grant("unruly", grant.Choices{NoRead: []string{"api"}}))
	contains(t, w.planned("unruly", args{"plan": "http", "path": "/read/a"}), "only an authorized action")
	contains(t, w.output("unruly", args{"do": "http", "path": "/read/a"}), "200 ")
	w.must(w.grant("unruly", grant.Choices{}))
	contains(t, w.planned("unruly", args{"plan": "http", "path": "/read/a"}), "only an authorized action")
	w.must(w.grant("unruly", grant.Choices{Read: []string{"api"}}))
	contains(t, w.planned("unruly", args{"plan": "http", "path": "/read/a"}), "200 ")
}

func TestSecretsReachTheServiceAndNotThePlugin(t *testing.T) {
	w := newWorld(t)
	w.must(os.WriteFile(filepath.Join(w.data, "keys"), []byte("key: "+secret), 0o600))
	result, err := w.run("unruly", args{"do": "http", "path": "/read/a", "header": "X-Own", "value": "{secret.api}"})
	w.must(err)
	contains(t, result.Text, `Bearer [secret api], own "{secret.api}", known true`, `"x-echo":"Bearer [secret api]"`)
	var trace struct {
		Exchanges []struct{ Answer struct{ Data []byte } }
	}
	w.must(json.Unmarshal(result.Trace, &trace))
	contains(t, string(trace.Exchanges[1].Answer.Data), "Bearer [secret api]")
	if strings.Contains(string(result.Trace), secret) {
		t.Errorf("the trace holds the secret: %s", result.Trace)
	}
	contains(t, w.planned("unruly", args{"plan": "read", "folder": "data", "path": "keys"}), "key: [secret api]")
	contains(t, w.output("unruly", args{"do": "write", "folder": "data", "path": "keys"}), "may not rewrite")
	contains(t, w.output("unruly", args{"do": "remove", "folder": "data", "path": "keys"}), "may not rewrite or remove")

	w.Configure(nil, nil)
	contains(t, w.output("unruly", nil), `the secret "api" is not declared`)
}

func TestFoldersAreConfined(t *testing.T) {
	w := newWorld(t)
	outside := filepath.Join(t.TempDir(), "outside")
	w.must(os.WriteFile(outside, []byte("private"), 0o600))
	w.must(os.Symlink(outside, filepath.Join(w.data, "link")))
	w.must(os.Symlink(filepath.Dir(outside), filepath.Join(w.data, "door")))
	for _, do := range []string{"read", "write", "remove"} {
		for _, path := range []string{outside, "../outside", "link", "door/outside"} {
			contains(t, w.output("unruly", args{"do": do, "folder": "data", "path": path}), "error: ")
		}
	}
	contains(t, w.output("unruly", args{"do": "write", "folder": "shelf", "path": "a"}), "granted for reading")
	contains(t, w.output("unruly", args{"do": "read", "folder": "etc", "path": "a"}), "no such folder")
	contains(t, w.planned("unruly", args{"plan": "write", "folder": "data", "path": "a"}), "only an authorized action")
	if content, err := os.ReadFile(outside); err != nil || string(content) != "private" {
		t.Errorf("the file outside holds %q, %v", content, err)
	}
	contains(t, w.output("unruly", args{"do": "write read", "folder": "data", "path": "new/a", "value": "é"}), "é")
	contains(t, w.output("unruly", args{"do": "remove read", "folder": "data", "path": "new/a"}), "no such file")

	for _, path := range []string{w.home.Dir, filepath.Dir(w.home.Dir), w.home.Plugins()} {
		contains(t, fmt.Sprint(w.grant("unruly", grant.Choices{Places: map[string]string{"data": path}})), "Ancient's own files")
	}
	w.must(errors.Join(os.Remove(w.shelf), os.Symlink(w.home.Dir, w.shelf)))
	contains(t, w.output("unruly", args{"do": "read", "folder": "shelf", "path": "ancient.toml"}), "Ancient's own files")
}

func TestTheStoreKeepsWhatSucceeded(t *testing.T) {
	w := newWorld(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { w.output("unruly", args{"do": "save", "value": "x"}) })
	}
	group.Wait()
	contains(t, w.output("unruly", args{"do": "save fail", "value": "y"}), "no such luck")
	contains(t, w.output("unruly", args{"do": "save", "value": strings.Repeat("y", grant.MaxStore)}), "limit of 64 KiB")
	contains(t, w.planned("unruly", args{"plan": "save", "value": "y"}), "only an authorized action")
	w.Close()
	w.open()
	w.Configure(adapter.NewSecrets(map[string]string{"api": secret}, nil), nil)
	if got := w.planned("unruly", args{"plan": "load"}); got != "xxxxxxxx" {
		t.Errorf("the store holds %q", got)
	}
}

func TestCallsInFlight(t *testing.T) {
	w := newWorld(t)
	during := func(change func()) string {
		outcome := make(chan string)
		go func() {
			outcome <- w.output("unruly", args{"do": "http save load", "method": "POST", "path": "/write/hold", "value": "finished"})
		}()
		<-w.held
		change()
		w.release <- struct{}{}
		return <-outcome
	}
	contains(t, during(func() { w.install("unruly", lamp("new")) }), "finished")
	w.install("unruly", w.module)
	contains(t, during(func() { w.must(w.grant("unruly", grant.Choices{Dev: true})) }), "finishedfinished")
	contains(t, during(func() { w.must(w.Revoke("unruly")) }), "lost its grant", "unknown")
}

func TestAnUnansweredRequestHasAnUnknownOutcome(t *testing.T) {
	w := newWorld(t)
	for do, path := range map[string]string{"http": "/write/drop", "http panic": "/write/a"} {
		if _, err := w.run("unruly", args{"do": do, "method": "POST", "path": path}); !errors.Is(err, adapter.ErrUnknown) {
			t.Errorf("%s gave %v", do, err)
		}
	}
	if n := w.requests.Load(); n != 2 {
		t.Errorf("the server saw %d requests, want 2", n)
	}
	if _, err := w.run("unruly", args{"do": "http panic", "path": "/read/a"}); err == nil || errors.Is(err, adapter.ErrUnknown) {
		t.Errorf("a crash after only reading gave %v", err)
	}
	contains(t, w.output("unruly", args{"do": "write fail", "folder": "data", "path": "a"}), "no such luck", "nothing was undone")
}

func TestGrantsAreForTheBytesThatWereSeen(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	asking := func(output string, more ...string) []byte {
		return tiny("lamp", "light it", output, append(more, `"folders": [{"name": "data"}]`)...)
	}
	places := map[string]string{"data": t.TempDir()}
	r.install("lamp", asking("one"))
	contains(t, r.output("lamp", nil), "has not been granted", "`ancient plugin grant lamp data=PATH`")

	request := plugin.GrantRequest{Plugin: "lamp", Choices: grant.Choices{Places: places}}
	offer, err := r.Grant(t.Context(), request)
	r.must(err)
	contains(t, r.output("lamp", nil), "has not been granted")
	r.install("lamp", asking("two"))
	request.Confirmed = &offer
	_, err = r.Grant(t.Context(), request)
	contains(t, fmt.Sprint(err), "changed after its access was shown")

	r.must(r.grant("lamp", grant.Choices{Places: places}))
	contains(t, r.output("lamp", nil), "two")
	contains(t, fmt.Sprint(r.capability("lamp").Identity), "read the folder")
	r.install("lamp", asking("three"))
	contains(t, r.output("lamp", nil), "was replaced", "`ancient plugin grant lamp`")

	r.must(r.grant("lamp", grant.Choices{Dev: true}))
	r.install("lamp", asking("four"))
	contains(t, r.output("lamp", nil), "four")
	r.install("lamp", asking("five", `"store": true`))
	contains(t, r.output("lamp", nil), "was replaced")

	r.must(r.grant("lamp", grant.Choices{}))
	rechecked := r.capability("lamp").Handler
	r.must(r.Revoke("lamp"))
	_, err = rechecked.Run(t.Context(), adapter.Call{})
	contains(t, fmt.Sprint(err), "has not been granted")
}

func TestObservationsReadOnlyWhilePinned(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	hash := r.install("trivial", plugintest.Build(t, "testdata/trivial")).Hash
	read := func(name, pin, params string) string {
		r.Configure(nil, []plugin.Observation{{Plugin: "trivial", Name: name, Pin: pin, Params: json.RawMessage(params)}})
		reading, err := r.published.Load().Observations[0].Read(t.Context())
		return fmt.Sprint(reading.Summary, err)
	}
	const params = `{"name": "Zoë"}`
	contains(t, read("greeting", hash[:11], params), "is pinned to")
	contains(t, read("greeting", "", params), "is pinned to")
	contains(t, read("greet", hash, params), "no read named")
	contains(t, read("greeting", hash, `{"name": 1}`), "do not suit")
	contains(t, read("greeting", strings.ToUpper(hash[:12]), params), "Hello, Zoë")
	r.install("trivial", lamp("other"))
	_, err := r.published.Load().Observations[0].Read(t.Context())
	contains(t, fmt.Sprint(err), "is pinned to", "ancient plugin inspect trivial")
}
