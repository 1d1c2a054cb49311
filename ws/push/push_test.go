package push_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/push"
)

const topic, private = "secret-topic", "private words"

// standIn is ntfy at its root, with ntfy's documented limits, and a webhook at /hook.
type standIn struct {
	*httptest.Server
	mu         sync.Mutex
	ntfy, hook []string
	// failWith, if set, is the status of every answer.
	failWith, failed int
}

func newStandIn(t *testing.T) *standIn {
	s, limit := new(standIn), rate.NewLimiter(rate.Every(5*time.Second), 60)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(string(body), private) || r.Header.Get("Authorization") != "Bearer tk_1" {
			t.Errorf("%s got %s with %v", r.URL, body, r.Header)
		}
		var message struct{ Topic, Actions any }
		switch {
		case s.failWith != 0:
			s.failed++
			http.Error(w, "no such topic as "+topic, s.failWith)
		case r.URL.Path == "/hook":
			s.hook = append(s.hook, string(body))
		case json.Unmarshal(body, &message) != nil || r.URL.Path != "/" || message.Topic != topic || message.Actions != nil || len(body) > 4096 || !limit.Allow():
			t.Errorf("ntfy would refuse %s at %s", body, r.URL)
		default:
			s.ntfy = append(s.ntfy, string(body))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *standIn) with(do func() bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return do()
}

type rig struct {
	*standIn
	t        *testing.T
	host     *apptest.Host
	operator *kernel.Session
}

func newRig(t *testing.T, config string) *rig {
	r := &rig{standIn: newStandIn(t), t: t}
	r.host = apptest.Start(t, strings.ReplaceAll(config, "STANDIN", r.URL))
	var err error
	if r.operator, err = r.host.Kernel.Connect(r.host.Token, "", "test"); err != nil {
		t.Fatal(err)
	}
	return r
}

const both = `
[server]
public_url = "https://ancient.example/"
[push]
ntfy = "STANDIN/` + topic + `"
ntfy_token = "tk_1"
webhook = "STANDIN/hook"
headers = { Authorization = "Bearer tk_1" }
`

func (r *rig) request(path string) *card.Review {
	reply, err := r.operator.Invoke(r.t.Context(), kernel.Invocation{
		Capability: "files_write", Objective: private, Params: fmt.Appendf(nil, `{"path":%q,"content":%q}`, path, private),
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return card.Find[*card.Review](reply.Cards)
}

func (r *rig) approveAndRun(review *card.Review) {
	if _, err := r.operator.Decide(r.t.Context(), kernel.Decision{Binding: review.ApproveBinding}); err != nil {
		r.t.Fatal(err)
	}
	if _, err := r.operator.Execute(r.t.Context(), review.Action); err != nil {
		r.t.Fatal(err)
	}
}

// expect waits for both destinations' nth notice, and checks it.
func (r *rig) expect(n int, event, title string, review *card.Review) {
	r.t.Helper()
	var ntfy, hook string
	apptest.Eventually(r.t, "the notices", func() bool {
		return r.with(func() bool {
			if len(r.ntfy) > n && len(r.hook) > n {
				ntfy, hook = r.ntfy[n], r.hook[n]
			}
			return ntfy != ""
		})
	})
	link := "https://ancient.example/#/action/" + review.Action
	if !strings.Contains(ntfy, `"click":"`+link) || !strings.Contains(ntfy, title) || !strings.Contains(hook, link) ||
		!strings.Contains(hook, `"event":"`+event) || strings.Contains(ntfy+hook, review.ApproveBinding) {
		r.t.Errorf("want %s, got\n%s\n%s", event, ntfy, hook)
	}
}

func TestReviewAndHaltButNotQuickWork(t *testing.T) {
	r := newRig(t, both+`long_work = "1h"`)
	quick := r.request("quick")
	r.expect(0, "review", quick.Title, quick)
	r.approveAndRun(quick)

	drifting := r.request("drifting")
	r.expect(1, "review", drifting.Title, drifting)
	if err := os.WriteFile(filepath.Join(r.host.Home.Workspace(), "drifting"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	r.approveAndRun(drifting)
	r.expect(2, "halt", "Halted: ", drifting)
}

func TestEndOfLongWork(t *testing.T) {
	r := newRig(t, both+`long_work = "1ns"`)
	review := r.request("a")
	r.expect(0, "review", "Review", review)
	r.approveAndRun(review)
	r.expect(1, "done", "Done: "+review.Heading, review)
}

func TestBurstAndOutageLoseNothing(t *testing.T) {
	r := newRig(t, both)
	r.with(func() bool { r.failWith = http.StatusTooManyRequests; return true })
	const reviews = 100
	for i := range reviews {
		r.request(fmt.Sprint(i))
	}
	apptest.Eventually(t, "a refusal", func() bool { return r.with(func() bool { return r.failed > 0 }) })
	r.with(func() bool { r.failWith = 0; return true })
	apptest.Eventually(t, "every review to be told of", func() bool {
		return r.with(func() bool {
			told := 0
			for _, body := range r.hook {
				var notice struct{ Count int }
				_ = json.Unmarshal([]byte(body), &notice)
				told += notice.Count
			}
			return told == reviews && len(r.hook) < 10 && len(r.ntfy) > 0
		})
	})
}

func TestProblemsAreReportedWithoutTheTopic(t *testing.T) {
	r := newRig(t, "")
	r.failWith = http.StatusForbidden
	gone := httptest.NewServer(nil)
	gone.Close()
	for want, address := range map[string]string{"403": r.URL, "cannot be reached": gone.URL, "must end in a topic": r.URL + "/a.b?"} {
		var log strings.Builder
		pusher := push.Start(r.host.Kernel, push.Settings{Ntfy: address + "/" + topic, NtfyToken: "tk_1"}, push.Options{
			Load: func(string) ([]byte, error) { return nil, nil }, Save: func(string, []byte) error { return nil },
			Expand: func(setting string) (string, error) { return setting, nil }, Log: slog.New(slog.NewTextHandler(&log, nil)),
		})
		r.request(want)
		apptest.Eventually(t, "a problem", func() bool { return pusher.Probe(t.Context()) != nil })
		pusher.Close()
		if told := pusher.Probe(t.Context()).Error() + log.String(); !strings.Contains(told, want) || strings.Contains(told, topic) {
			t.Errorf("want %q, got %s", want, told)
		}
	}
}

func TestValidateNamesTheSetting(t *testing.T) {
	for want, settings := range map[string]push.Settings{
		"ntfy must be":     {Ntfy: topic},
		"ntfy must end":    {Ntfy: "https://ntfy.example/"},
		"webhook must":     {Webhook: "example.com/" + topic},
		"ntfy_token needs": {NtfyToken: "a"},
		"long_work":        {LongWork: "5"},
	} {
		if err := settings.Validate(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), topic) {
			t.Errorf("%+v: %v, want %q", settings, err, want)
		}
	}
}

func TestAnUnknownOutcomeFoundAtStartIsNoticed(t *testing.T) {
	service, hook := apptest.NewTarget(t), apptest.NewTarget(t)
	service.AfterEffect(func(r *http.Request) { <-r.Context().Done() })
	p := apptest.Serve(t, service.Lamp("auto_execute", "[push]", `webhook = "`+hook.URL+`/hook"`))
	p.Run("do", "--no-wait", "lamp_set", "name=hall")
	apptest.Eventually(t, "the effect", func() bool { return len(service.Effects()) == 1 })
	p.Kill()
	p.Start()
	apptest.Eventually(t, "the notice", func() bool { return len(hook.Effects()) == 1 })
}

func TestWhatWasMissedDuringAnOutageIsSentOnceAfterARestart(t *testing.T) {
	r := newRig(t, both+`long_work = "1ns"`)
	restart := func() {
		r.host.Restart()
		r.operator = r.host.Operator().Session
	}
	r.with(func() bool { r.failWith = http.StatusBadGateway; return true })
	ran, declined, waiting := r.request("ran"), r.request("declined"), r.request("waiting")
	r.host.Operator().ApproveAndRun(ran)
	r.host.Operator().Decide(declined.DeclineBinding)
	r.host.Stop()
	r.with(func() bool { r.failWith = 0; return true })
	r.host.Start()
	r.expect(0, "done", "Done", ran)
	r.expect(1, "review", waiting.Title, waiting)
	restart()
	later := r.request("later")
	r.expect(2, "review", later.Title, later)
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestThePublicServerGetsTitlesOnlyIfAsked(t *testing.T) {
	sent, usual := make(chan string, 10), http.DefaultTransport
	t.Cleanup(func() { http.DefaultTransport = usual })
	http.DefaultTransport = transportFunc(func(r *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(r.Body)
		sent <- fmt.Sprintln(r.Method, r.URL, r.Header, string(body))
		return httptest.NewRecorder().Result(), nil
	})
	for setting, titled := range map[string]bool{"": false, "titles = true": true} {
		r := newRig(t, "[push]\nntfy = \"https://ntfy.sh/"+topic+"\"\n"+setting)
		r.request("diary.txt")
		got := <-sent
		if !strings.HasPrefix(got, `POST https://ntfy.sh/ map[Content-Type:[application/json]] {"topic":"`+topic) ||
			strings.Contains(got, "diary.txt") != titled || strings.Contains(got, "Review: files_write") == titled {
			t.Errorf("with %q: %s", setting, got)
		}
	}
}
