package httpcall_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

func TestARequestIsNeverSentTwice(t *testing.T) {
	for _, s := range []settings{
		{Method: "GET"}, {Method: "HEAD"}, {Method: "POST"}, {Method: "DELETE"},
		{Method: "POST", Headers: headers{"Idempotency-Key": "1"}}, {Method: "GET", Body: "{}"},
	} {
		var requests atomic.Int32
		s.URL = serve(t, func(http.ResponseWriter, *http.Request) {
			if requests.Add(1) > 1 {
				panic(http.ErrAbortHandler) // hangs up on the connection that the first left open
			}
		}).URL + "/{v}/{n}"
		h := handler(t, s)
		_, first := adaptertest.Do(t.Context(), h, `{"v":1,"n":2}`)
		_, second := adaptertest.Do(t.Context(), h, `{"v":1,"n":2}`)
		if first != nil || !errors.Is(second, adapter.ErrUnknown) || requests.Load() != 2 {
			t.Errorf("%+v: %d requests, %v, %v", s, requests.Load(), first, second)
		}
	}
}

func TestConnectionsAreKept(t *testing.T) {
	const callers, rounds = 64, 20
	var peers sync.Map
	var connections atomic.Int32
	h := handler(t, settings{URL: serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if _, seen := peers.LoadOrStore(r.RemoteAddr, true); !seen {
			connections.Add(1)
		}
	}).URL})
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			for range rounds {
				if _, err := adaptertest.Do(t.Context(), h, "{}"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if connections.Load() > callers*rounds/2 {
		t.Errorf("%d requests took %d connections", callers*rounds, connections.Load())
	}
}

func TestFailures(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/slow":
			<-r.Context().Done()
		case "/short":
			w.Header().Set("Content-Length", "10")
		case "/moved":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case "/teapot":
			http.Error(w, "no coffee", http.StatusTeapot)
		default:
			t.Errorf("%s was requested", r.URL)
		}
	})
	for path, c := range map[string]struct {
		words   string
		timeout time.Duration
		unknown bool
	}{
		"/slow":   {"time limit of 2s", 2 * time.Second, true},
		"/short":  {"no whole reply", 0, true},
		"/moved":  {"redirects are not followed", 0, false},
		"/teapot": {"418 I'm a teapot: no coffee", 0, false},
	} {
		_, err := adaptertest.Do(t.Context(), handler(t, settings{URL: server.URL + path, Timeout: adapter.Duration{Duration: c.timeout}}), "{}")
		if adaptertest.WantError(t, err, c.words); errors.Is(err, adapter.ErrUnknown) != c.unknown {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestNothingIsSentWithoutAConnection(t *testing.T) {
	server := serve(t, echo)
	set := newSet(t, settings{URL: server.URL}, nil)
	if err := set.Providers[0].Probe(t.Context()); err != nil {
		t.Error(err)
	}
	server.Close()
	if set.Providers[0].Probe(t.Context()) == nil || set.Capabilities[0].Handler.(adapter.Checker).Ready() != nil {
		t.Error("only the probe should notice that the service is down")
	}
	_, err := adaptertest.Do(t.Context(), set.Capabilities[0].Handler, "{}")
	adaptertest.WantUnavailable(t, err, card.NeedsProvider, "nothing was sent")

	untrusted := httptest.NewTLSServer(http.HandlerFunc(echo))
	defer untrusted.Close()
	_, err = adaptertest.Do(t.Context(), handler(t, settings{URL: untrusted.URL}), "{}")
	adaptertest.WantUnavailable(t, err, card.NeedsProvider, "certificate")
}

func TestCheck(t *testing.T) {
	for status, want := range map[int]adapter.Status{200: adapter.Absent, 404: adapter.Absent, 401: adapter.Unobservable, 503: adapter.Unobservable} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			t.Parallel()
			origin := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(status)
				_, _ = io.WriteString(w, `{"state":"off"}`)
			}).URL
			h := newSet(t, settings{URL: origin}, &settings{URL: origin, Expect: `"state":"{v}"`}).Capabilities[0].Handler
			if finding, err := h.(adapter.Observer).Observe(t.Context(), adaptertest.Plan(t, h, `{"v":"on"}`)); err != nil || finding.Status != want {
				t.Errorf("found %+v, %v", finding, err)
			}
		})
	}
}

// BenchmarkCall sets planning and running a call beside the same request by net/http alone.
func BenchmarkCall(b *testing.B) {
	server := serve(b, func(http.ResponseWriter, *http.Request) {})
	b.Run("adapter", func(b *testing.B) {
		h := handler(b, settings{Method: "POST", URL: server.URL + "/lamps/{v}/{n}"})
		for b.Loop() {
			if _, err := adaptertest.Do(b.Context(), h, `{"v":"desk","n":1}`); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			response, err := server.Client().Post(server.URL+"/lamps/desk/1", "", nil)
			if err != nil {
				b.Fatal(err)
			}
			_ = response.Body.Close()
		}
	})
}
