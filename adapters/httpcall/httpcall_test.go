package httpcall_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/httpcall"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

type (
	settings = httpcall.Settings
	headers  = map[string]string
)

const key = "hunter2/hunter2"

var secrets = adapter.NewSecrets(map[string]string{"key": key}, nil)

func serve(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func newSet(t testing.TB, s settings, check *settings) adapter.Set {
	t.Helper()
	set, err := httpcall.New(s, check, []string{"v", "n"}, secrets)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func handler(t testing.TB, s settings) adapter.Handler {
	t.Helper()
	return newSet(t, s, nil).Capabilities[0].Handler
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fields := []string{r.Method, r.RequestURI, r.Header.Get("X-V"), r.Header.Get("Content-Type"), string(body), strings.Join(r.TransferEncoding, "")}
	_, _ = io.WriteString(w, strings.TrimRight(strings.Join(fields, "|"), "|"))
}

func TestSuite(t *testing.T) {
	adaptertest.Run(t, func(t *testing.T) adaptertest.Fixture {
		var made sync.Map
		var effects atomic.Int32
		var broken atomic.Bool
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch _, exists := made.Load(r.URL.Path); {
			case broken.Load():
				w.WriteHeader(http.StatusInternalServerError)
			case r.Method == http.MethodPut:
				made.Store(r.URL.Path, true)
				effects.Add(1)
			case !exists:
				w.WriteHeader(http.StatusNotFound)
			}
		})
		return adaptertest.Fixture{
			Handler: newSet(t, settings{Method: "put", URL: server.URL + "/{n}"}, &settings{URL: server.URL + "/{n}"}).Capabilities[0].Handler,
			Params:  func(i int) string { return fmt.Sprintf(`{"n": %d}`, i) },
			Effects: func() int { return int(effects.Load()) },
			Break:   func() { broken.Store(true) },
		}
	})
}

func TestValuesAreEscapedForTheirPlace(t *testing.T) {
	origin := serve(t, echo).URL
	form, xml := headers{"content-type": "application/x-www-form-urlencoded"}, headers{"Content-Type": "text/xml"}
	for want, s := range map[string]settings{
		`GET|/a%2Fb%20%22&%3F/7`:                                      {URL: "/{v}/{n}"},
		`GET|/caf%C3%A9%20x/a%2Fb%20%22&%3F?n=7`:                      {URL: "/café x/{v}"},
		`GET|/?q=a%2Fb+%22%26%3F&n=7`:                                 {URL: "/?q={v}"},
		`POST|/7|a/b "&?`:                                             {Method: "POST", URL: "/{n}", Headers: headers{"X-V": "{v}"}},
		`POST|/||application/json|{"n":7,"v":"a/b \"&?"}`:             {Method: "POST", URL: "/"},
		`PUT|/||application/json|["a/b \"&?",7,"7 a/b \"\u0026?"]`:    {Method: "PUT", URL: "/", Body: `[{v},{n},"{n} {v}"]`},
		`POST|/||application/x-www-form-urlencoded|q=a%2Fb+%22%26%3F`: {Method: "POST", URL: "/", Headers: form, Body: "q={v}"},
		`POST|/||text/xml|<v>a/b &#34;&amp;?</v>`:                     {Method: "POST", URL: "/", Headers: xml, Body: "<v>{v}</v>"},
		`POST|/||text/plain; charset=utf-8|a/b "&?`:                   {Method: "POST", URL: "/", Body: "{v}"},
	} {
		s.URL = origin + s.URL
		if got, err := adaptertest.Do(t.Context(), handler(t, s), `{"v":"a/b \"&?","n":7}`); got != want {
			t.Errorf("the server saw %s, %v\n          want %s", got, err, want)
		}
	}
}

func TestAnyValueArrivesAsItself(t *testing.T) {
	seen := make(chan []string, 1)
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		var body []string
		_ = json.NewDecoder(r.Body).Decode(&body)
		segment, _ := url.PathUnescape(strings.Split(r.URL.EscapedPath(), "/")[1])
		seen <- append(body, segment, r.URL.Query().Get("q"))
	})
	h := handler(t, settings{Method: "POST", URL: server.URL + "/{v}/end?q={v}&r=1", Body: `["{v}", {v}]`})
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"{secret.key}", "{n}", "..", "/", "%2e", "#", `\`, `"`, "@", "&r=2"}))
	rapid.Check(t, func(r *rapid.T) {
		value := strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(r, "value"), "")
		if _, err := adaptertest.Do(t.Context(), h, adaptertest.Params("v", value)); err != nil {
			adaptertest.WantUnavailable(t, err, card.NeedsParameter, "would address something else")
			return
		}
		if got := <-seen; fmt.Sprintf("%q", got) != fmt.Sprintf("%q", []string{value, value, value, value}) {
			r.Fatalf("%q arrived as %q", value, got)
		}
	})
}

func TestValuesThatCannotBeEscaped(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	h := handler(t, settings{URL: server.URL + "/lamps/{v}", Headers: headers{"X-V": "{n}"}})
	for _, c := range [][3]string{{".", "", `"."`}, {"..", "", `".."`}, {"a/../b", "", `".."`}, {"", "", "empty"}, {"a", "x\r\nHost: y", "line break"}} {
		_, err := adaptertest.Do(t.Context(), h, adaptertest.Params("v", c[0], "n", c[1]))
		adaptertest.WantUnavailable(t, err, card.NeedsParameter, c[2])
	}
}

func TestSecretsAreSentAndNeverShown(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-V") != key || r.FormValue("k") != key || r.FormValue("api_key") != "typed" {
			t.Errorf("the server got %s with %v", r.RequestURI, r.Header)
		}
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, r.Header.Get("X-V")+" "+url.QueryEscape(key))
	})
	s := settings{URL: server.URL + "/?k={secret.key}&api_key=typed", Headers: headers{"X-V": "{secret.key}", "Authorization": "Bearer typed"}}
	c := newSet(t, s, nil).Capabilities[0]
	call := adaptertest.Plan(t, c.Handler, "{}")
	result, err := c.Handler.Run(t.Context(), call)
	adaptertest.WantError(t, err, "403 Forbidden: [secret key] [secret key]")
	if shown := fmt.Sprint(c.Identity, call.Step, result, err); strings.Contains(shown, "hunter2") || strings.Contains(shown, "typed") {
		t.Errorf("a secret is in %s", shown)
	}
	s.Headers["X-V"] = "{secret.other}"
	adaptertest.WantUnavailable(t, handler(t, s).(adapter.Checker).Ready(), card.NeedsProvider, `"other" is not declared`)
}

func TestBadSettings(t *testing.T) {
	const origin = "http://service.invalid"
	for words, s := range map[string]settings{
		"url: give a whole address":     {URL: "service.invalid/x"},
		"url: the host and port cannot": {URL: origin + "{v}"},
		"url: it cannot hold a user":    {URL: "http://me:pw@service.invalid/"},
		"url: {x} is not a declared":    {URL: origin + "/{x}"},
		"invalid URL escape":            {URL: origin + "/%2{v}"},
		"method:":                       {URL: origin, Method: "GET /"},
		"headers.Host:":                 {URL: origin, Headers: headers{"Host": "{v}"}},
		`headers: "a b"`:                {URL: origin, Headers: headers{"a b": ""}},
		"body: it is not valid JSON":    {URL: origin, Body: `{"a": {v}`},
		"body: values cannot be":        {URL: origin, Body: "a: {v}", Headers: headers{"Content-Type": "application/yaml"}},
	} {
		_, err := httpcall.New(s, nil, []string{"v"}, secrets)
		adaptertest.WantError(t, err, words)
	}
	_, err := httpcall.New(settings{URL: origin}, &settings{URL: origin, Method: "DELETE"}, nil, nil)
	adaptertest.WantError(t, err, "check.method: DELETE changes things")
}

func TestObservation(t *testing.T) {
	read, err := httpcall.Observe(settings{URL: serve(t, echo).URL + "/state"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if reading, err := read(t.Context()); reading.Summary != "GET|/state" {
		t.Errorf("read %+v, %v", reading, err)
	}
}
