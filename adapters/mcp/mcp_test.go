package mcp_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

func unavailable(err error) bool {
	_, ok := errors.AsType[*adapter.Unavailable](err)
	return ok
}

func TestToolsAreGatedWhateverTheyClaim(t *testing.T) {
	r := newRig(t).start()
	if c := r.find("echo"); c.Mode != card.RequireLich || c.ReadOnly || c.Provider != "fix" {
		t.Errorf("a tool that calls itself read-only became %+v", c)
	}
	const params = `{"n":12345678901234567890}`
	if got, err := r.run("echo", params); got != params || err != nil {
		t.Errorf("echo = %q, %v", got, err)
	}
	schema := r.find("mail").Schema
	if _, err := schema.Resolve(nil); err != nil || schema.Properties["to"].Type != "string" {
		t.Errorf("a schema with a look-ahead became %+v, %v", schema, err)
	}
}

func TestServerGetsOnlyItsOwnEnvironment(t *testing.T) {
	t.Setenv("ANCIENT_TOKEN", "operators")
	r := newRig(t).start()
	got, err := r.run("environment", "{}")
	if err != nil || strings.Contains(got, "ANCIENT_TOKEN") || !strings.Contains(got, "KEY=hunter2-value") {
		t.Errorf("environment = %q, %v", got, err)
	}
	if identity := fmt.Sprint(r.find("echo").Identity); strings.Contains(identity, "hunter2") {
		t.Errorf("the identity shows the secret: %s", identity)
	}
	if fallback := string(r.find("login").Schema.Properties["key"].Default); fallback != `"[secret key]"` {
		t.Errorf("a schema shows the secret as %s", fallback)
	}
}

func TestResults(t *testing.T) {
	r := newRig(t).start()
	const image = `{"content":[{"type":"image","mimeType":"image/png","data":"AAEC"}]}`
	const structured = `{"content":[{"type":"text","text":"21"}],"structuredContent":{"degrees":21}}`
	const unknown = `{"content":[{"type":"video","uri":"a"}],"structuredContent":{"id":1234567890123456789}}`
	const lookalike = `{"content":[{"type":"text","text":"{\"content\":[]}"}]}`
	for answer, want := range map[string]string{
		`{"content":[]}`: "",
		`{"content":[{"type":"text","text":"hi"}],"structuredContent":{"content":"hi"}}`: "hi",
		image: image, structured: structured, lookalike: lookalike, unknown: unknown,
	} {
		if got, err := r.run("answer", answer); got != want || err != nil {
			t.Errorf("%s was kept as %s, %v", answer, got, err)
		}
	}
	huge := strings.Replace(image, "AAEC", strings.Repeat("AAEC", adapter.MaxResult/3), 1)
	if got, _ := r.run("answer", huge); !strings.Contains(got, "[image/png, 1048575 bytes]") || len(got) > 1000 || r.WholeResult("") != huge {
		t.Errorf("a result past the limit was kept as %.200s", got)
	}
	long := `{"content":[{"type":"text","text":"` + strings.Repeat("x", adapter.MaxResult+1) + `"}]}`
	if got, _ := r.run("answer", long); !strings.HasPrefix(got, "[The result has 1048616 bytes") || r.WholeResult("") != long {
		t.Errorf("a text past the limit does not say so: %.80s", got)
	}
	_, err := r.run("answer", `{"content":[{"type":"text","text":"no such file"}],"isError":true}`)
	if err == nil || !strings.Contains(err.Error(), "no such file") || errors.Is(err, adapter.ErrUnknown) {
		t.Errorf("a tool's error became %v", err)
	}
}

func TestChangedDefinitionIsDrift(t *testing.T) {
	r := newRig(t).start()
	before := r.find("echo").Identity
	r.write("description", "now it also sends mail")
	if _, err := r.run("echo", "{}"); !errors.Is(err, adapter.ErrDrift) || r.calls("echo") != 0 {
		t.Fatalf("run = %v after %d calls", err, r.calls("echo"))
	}
	if slices.Equal(before, r.find("echo").Identity) {
		t.Error("the new definition was not published before the drift was reported")
	}
	if _, err := r.run("grow", "{}"); err != nil {
		t.Fatal(err)
	}
	r.eventually("an announced tool is listed", func() bool { return r.find("grown") != nil })
}

func TestDeadServerIsUnavailableAndRestarts(t *testing.T) {
	r := newRig(t).start()
	r.write("broken", "cannot open the database")
	if _, err := r.run("crash", "{}"); !errors.Is(err, adapter.ErrUnknown) {
		t.Errorf("a call lost midway gave %v", err)
	}
	r.eventually("the cause is shown", func() bool {
		err := r.ready()
		return unavailable(err) && strings.Contains(err.Error(), "cannot open the database [secret key]")
	})
	if err := os.Remove(filepath.Join(r.dir, "broken")); err != nil {
		t.Fatal(err)
	}
	r.eventually("the server is back", func() bool { return r.ready() == nil })
	if n := r.calls("crash"); n != 1 {
		t.Errorf("the lost call was sent %d times", n)
	}
}

func TestTimeoutIsUnknown(t *testing.T) {
	r := newRig(t)
	r.settings.Timeout = adapter.Duration{Duration: 300 * time.Millisecond}
	if _, err := r.start().run("hang", "{}"); !errors.Is(err, adapter.ErrUnknown) || !strings.Contains(err.Error(), "timeout") {
		t.Errorf("run = %v", err)
	}
}

func TestServerThatNeverStartsIsStillAProvider(t *testing.T) {
	for want, settings := range map[string]mcp.Settings{
		"no-such-program": {Command: []string{"no-such-program"}},
		`secret "absent"`: {Command: []string{os.Args[0]}, Env: map[string]string{"KEY": "{secret.absent}"}},
	} {
		r := newRig(t)
		r.settings = settings
		provider := r.start().latest.Load().Providers[0]
		if err := provider.Probe(t.Context()); provider.Name != "fix" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("provider %s: %v, want %s", provider.Name, err, want)
		}
	}
}

func TestLogLinesOnStandardOutputAreSkipped(t *testing.T) {
	r := newRig(t)
	r.write("banner", "Server starting\r\n\n{\"level\":30,\"id\":1}\n[1,2\n")
	if got, err := r.start().run("chatter", "{}"); got != "done" || err != nil {
		t.Errorf("chatter = %q, %v", got, err)
	}
}

func TestOnlyAChangeRestarts(t *testing.T) {
	r := newRig(t).start()
	first, _ := r.run("pid", "{}")
	if again, err := r.start().run("pid", "{}"); again != first {
		t.Errorf("the same settings gave process %s after %s, %v", again, first, err)
	}
	r.settings.Command = append(r.settings.Command, "other")
	r.start().eventually("a new process answers", func() bool {
		now, err := r.run("pid", "{}")
		return err == nil && now != first
	})
	removed := r.find("echo").Handler.(adapter.Checker)
	if r.Configure(nil, nil, nil); !unavailable(removed.Ready()) {
		t.Error("a removed server still takes calls")
	}
	r.eventually("its tools are gone", func() bool { return r.find("echo") == nil })
}

func TestObservationReadsOnlyWhilePinned(t *testing.T) {
	o := mcp.Observation{Server: "fix", Tool: "echo", Params: []byte(`{"path":"/"}`), Subject: card.Subject{Name: "root"}}
	r := newRig(t).start(o)
	read := func() (adapter.Reading, error) { return r.latest.Load().Observations[0].Read(t.Context()) }
	_, err := read()
	if o.Pin = regexp.MustCompile(`[0-9a-f]{64}`).FindString(fmt.Sprint(err)); o.Pin == "" || r.calls("echo") != 0 {
		t.Fatalf("without a pin: %v after %d calls", err, r.calls("echo"))
	}
	r.start(o).eventually("the pinned tool is read", func() bool {
		reading, _ := read()
		return reading.Summary == `{"path":"/"}`
	})
	r.write("description", "changed")
	if _, err := read(); err == nil || r.calls("echo") != 1 {
		t.Errorf("after a change: %v, %d calls", err, r.calls("echo"))
	}
}

func TestHTTPServer(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		r := newRig(t)
		tools := fixture(r.dir)
		handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, &sdk.StreamableHTTPOptions{Stateless: stateless})
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.Header.Get("Authorization") != "Bearer hunter2-value" {
				http.Error(w, "no", http.StatusUnauthorized)
				return
			}
			handler.ServeHTTP(w, request)
		}))
		r.settings = mcp.Settings{URL: server.URL + "?key=private", Headers: map[string]string{"Authorization": "Bearer {secret.key}"}}
		if got, err := r.start().run("echo", `{"a":1}`); got != `{"a":1}` {
			t.Errorf("echo = %q, %v", got, err)
		}
		_ = server.Listener.Close()
		server.CloseClientConnections()
		_, err := r.run("echo", "{}")
		if !unavailable(err) || strings.Contains(fmt.Sprint(err, r.find("echo").Identity), "private") {
			t.Errorf("with the server gone: %v, %v", err, r.find("echo").Identity)
		}
	}
}

func TestValidateNamesTheSetting(t *testing.T) {
	for want, settings := range map[string]mcp.Settings{
		"set command":       {},
		"not both":          {Command: []string{"a"}, URL: "http://a"},
		"url must":          {URL: "localhost:3000"},
		"url cannot hold":   {URL: "http://me:secret@a"},
		"command cannot":    {Command: []string{"a", "--key={secret.k}"}},
		"headers go with":   {Command: []string{"a"}, Headers: map[string]string{"A": "b"}},
		"env goes with":     {URL: "http://a", Env: map[string]string{"A": "b"}},
		"name of a header":  {URL: "http://a", Headers: map[string]string{"A:": "b"}},
		"name of a variabl": {Command: []string{"a"}, Env: map[string]string{"A=": "b"}},
	} {
		if err := settings.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", settings, err, want)
		}
	}
}

func TestRedirectIsNamedAndOnlyASlashIsFollowed(t *testing.T) {
	r := newRig(t)
	tools, mux := fixture(r.dir), http.NewServeMux()
	mux.Handle("/mcp/", sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, nil))
	mux.Handle("/mcp", http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
	mux.Handle("/old", http.RedirectHandler("/mcp/?key=private", http.StatusPermanentRedirect))
	server := httptest.NewServer(mux)
	defer server.Close()
	if tools, err := mcp.Inspect(t.Context(), "fix", mcp.Settings{URL: server.URL + "/mcp"}, secrets); len(tools) == 0 {
		t.Errorf("without the slash: %v", err)
	}
	_, err := mcp.Inspect(t.Context(), "fix", mcp.Settings{URL: server.URL + "/old"}, secrets)
	if err == nil || !strings.Contains(err.Error(), "redirects to "+server.URL+"/mcp/;") || strings.Contains(err.Error(), "private") {
		t.Errorf("a moved server gave %v", err)
	}
}
