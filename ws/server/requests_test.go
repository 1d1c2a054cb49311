package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
	"github.com/ancientos/ancient/ws/server"
)

var catalog = protocol.Request{Type: protocol.TypeCatalog, ID: "catalog"}

func TestTheWelcomeSaysWhoAndWhere(t *testing.T) {
	h := start(t, "")
	signIn(t, h.URL, h.Token).openReview("desk")
	token := h.NewToken("luna", "agent")
	quiet := expect[*protocol.Welcome](greet(t, h.URL, protocol.Request{Token: token, Channel: "kitchen", NoEvents: true}))
	if want := (card.Viewer{Principal: "luna", Role: card.Agent, Channel: "kitchen"}); quiet.Viewer != want {
		t.Errorf("got %+v", quiet.Viewer)
	}
	listening := expect[*protocol.Welcome](greet(t, h.URL, protocol.Request{Token: token}))
	if listening.Channel != "main" || listening.Seq == 0 || listening.Seq != quiet.Seq {
		t.Errorf("with events %+v; without, %+v", listening, quiet)
	}
}

func TestAHelloWithAnUnknownTimeZoneIsRefusedByName(t *testing.T) {
	h := start(t, "")
	expect[*protocol.Welcome](greet(t, h.URL, protocol.Request{Token: h.Token, TimeZone: "Asia/Tokyo"}))
	greet(t, h.URL, protocol.Request{Token: h.Token, TimeZone: "Mars/Olympus"}).expectError("", kernel.CodeMalformed, "Mars/Olympus")
}

func TestADecisionThatArrivesLateDecidesNothing(t *testing.T) {
	h := start(t, "")
	p := greet(t, h.URL, protocol.Request{Token: h.Token, NoEvents: true})
	now := expect[*protocol.Welcome](p).Now
	decision := protocol.Request{Type: protocol.TypeDecide, ID: "d", Binding: p.openReview("desk").ApproveBinding, Run: true, NotAfter: new(now - 1)}
	p.send(decision)
	p.expectError("d", protocol.CodeTooLate, "nothing was done")
	decision.NotAfter = new(now + time.Hour.Milliseconds())
	if a := card.Find[*card.Action](p.request(decision)); a == nil || a.State == card.AwaitingLich || a.State == card.Approved {
		t.Fatalf("got %+v", a)
	}
}

func TestNothingIsAnsweredBeforeAGoodHello(t *testing.T) {
	h := start(t, "")
	for _, c := range []struct{ frame, id, code, cause string }{
		{`{"type":"ask","id":"1","text":"status"}`, "1", kernel.CodeUnauthorized, "hello"},
		{`{"type":"hello"}`, "", kernel.CodeUnauthorized, "token"},
		{`{"type":"hello","token":"wrong"}`, "", kernel.CodeUnauthorized, "token"},
		{`hello`, "", kernel.CodeMalformed, "JSON"},
		{`{"type":"hello","token":"` + strings.Repeat("x", server.MaxHello) + `"}`, "", kernel.CodeOverLimit, "4 KiB"},
		{strings.Repeat(" ", 10*server.MaxHello), "", kernel.CodeOverLimit, "4 KiB"},
	} {
		p := dial(t, h.URL, protocol.JSON)
		p.sendRaw(c.frame, false)
		p.expectError(c.id, c.code, c.cause)
		p.expectClosed()
	}
}

func TestASilentStrangerIsSentAway(t *testing.T) {
	t.Parallel()
	p := dial(t, start(t, "").URL, protocol.JSON)
	p.expectError("", kernel.CodeSlow, "no hello")
	p.expectClosed()
}

func TestBadFramesChangeNothingAndKeepTheConnection(t *testing.T) {
	h := start(t, "")
	eachEncoding(t, func(t *testing.T, subprotocol string) {
		p := dial(t, h.URL, subprotocol)
		hello := protocol.Request{Type: protocol.TypeHello, Token: h.Token}
		p.send(hello)
		p.json()
		records := h.Kernel.Stats().Records

		p.sendRaw("\xc1", p.binary)
		p.expectError("", kernel.CodeMalformed, "not acceptable")
		p.sendRaw("{}", !p.binary)
		p.expectError("", kernel.CodeMalformed, "binary frames")
		p.send(protocol.Request{Type: "approve", ID: "a"})
		p.expectError("a", kernel.CodeMalformed, "is unknown")
		p.send(protocol.Request{Type: protocol.TypeDecide, ID: "b"})
		p.expectError("b", kernel.CodeMalformed, "binding")
		p.send(hello)
		p.expectError("", kernel.CodeMalformed, "already")
		p.send(protocol.Request{Type: protocol.TypeAsk, ID: "c", Text: strings.Repeat("x", server.MaxFrame)})
		p.expectError("c", kernel.CodeOverLimit, "larger than")
		p.send(protocol.Request{Type: protocol.TypeAsk, ID: "d", Text: strings.Repeat("x", 1<<20)})
		p.expectError("d", kernel.CodeOverLimit, "")

		p.send(catalog)
		if frame := p.json(); !strings.HasPrefix(frame, `{"type":"reply","id":"catalog"`) || h.Kernel.Stats().Records != records {
			t.Errorf("afterwards: %d records, from %d, and %.200s", h.Kernel.Stats().Records, records, frame)
		}
	})
}

func TestBothEncodingsCarryTheSameMaps(t *testing.T) {
	h := start(t, "")
	peers := []*peer{dial(t, h.URL, protocol.MessagePack), dial(t, h.URL, protocol.JSON)}
	same := func(send ...protocol.Request) {
		t.Helper()
		var frames [2]string
		for i, p := range peers {
			for _, request := range send {
				p.send(request)
			}
			// The checkpoint and the clock move on by themselves.
			frames[i], _, _ = strings.Cut(regexp.MustCompile(`"now":\d+`).ReplaceAllString(p.json(), "now"), `"checkpoint"`)
		}
		if frames[0] != frames[1] || strings.HasPrefix(frames[0], `{"type":"error"`) {
			t.Errorf("MessagePack: %s\nJSON: %s", frames[0], frames[1])
		}
	}
	same(protocol.Request{Type: protocol.TypeHello, Token: h.Token})
	review := signIn(t, h.URL, h.Token).openReview(`ré"ading 💡`)
	same() // the action's event
	same() // the review's
	same(catalog)
	same(protocol.Request{Type: protocol.TypeStatus, ID: "1", Action: review.Action})
	same(protocol.Request{Type: protocol.TypeInbox, ID: "2"})
	same(protocol.Request{Type: protocol.TypeTimeline, ID: "3"})
	same(protocol.Request{Type: protocol.TypeAsk, ID: "4", Text: "What capabilities are available?"})
}

func TestEveryPipelinedRequestGetsOneAnswer(t *testing.T) {
	h := start(t, "")
	p := signIn(t, h.URL, h.Token)
	const requests = server.MaxInFlight / 2
	for range 20 {
		for i := range requests {
			p.send(protocol.Request{Type: protocol.TypeAsk, ID: strconv.Itoa(i), Text: "Show operational topology"})
		}
		answered := map[string]bool{}
		for range requests {
			answered[expect[*protocol.Reply](p).ID] = true
		}
		if len(answered) != requests {
			t.Fatalf("%d of %d were answered", len(answered), requests)
		}
	}
}

// slowModel sends the start of an answer, and the rest once it is released.
func slowModel(t *testing.T) (config string, release chan struct{}) {
	release = make(chan struct{})
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			_, _ = fmt.Fprint(w, `{"data":[{"id":"slow"}]}`)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body) // until then, a caller that leaves is not noticed
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprint(w, `data: {"choices":[{"delta":{"reasoning":"Hm.","content":"The work is sound.\nKeep going.\n"}}]}`+"\n\n")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-release:
			_, _ = fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"That is all."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(model.Close)
	return fmt.Sprintf("[llm]\nbase_url = %q\nmodel = \"slow\"\n", model.URL+"/v1"), release
}

func reflection(id string) protocol.Request {
	return protocol.Request{Type: protocol.TypeAsk, ID: id, Text: "Reality-check this project."}
}

// afterDeltas returns the next frame that is not a delta.
func (p *peer) afterDeltas() protocol.Frame {
	for {
		frame := p.frame()
		if _, isDelta := frame.(*protocol.Delta); !isDelta {
			return frame
		}
	}
}

func TestASlowRequestDoesNotHoldUpTheNext(t *testing.T) {
	model, release := slowModel(t)
	h := start(t, model)
	p := signIn(t, h.URL, h.Token)
	p.send(reflection("slow"))
	if delta := expect[*protocol.Delta](p); delta.ID != "slow" || delta.Text == "" {
		t.Fatalf("got %+v", delta)
	}
	p.send(catalog)
	first, _ := p.afterDeltas().(*protocol.Reply)
	close(release)
	second, _ := p.afterDeltas().(*protocol.Reply)
	if first == nil || first.ID != "catalog" || second == nil || second.ID != "slow" {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestRequestsInFlightAreLimited(t *testing.T) {
	model, _ := slowModel(t)
	h := start(t, model)
	p := signIn(t, h.URL, h.Token)
	for i := range server.MaxInFlight {
		p.send(reflection(strconv.Itoa(i)))
	}
	p.send(catalog)
	if refusal, _ := p.afterDeltas().(*protocol.Error); refusal == nil || refusal.ID != "catalog" || refusal.Code != kernel.CodeOverLimit {
		t.Errorf("got %+v", refusal)
	}
}

func TestCloseAnswersEveryRequestThenSaysWhy(t *testing.T) {
	model, _ := slowModel(t)
	h := start(t, model)
	s, url := serve(t, h.Kernel, server.Settings{})
	stranger, p := dial(t, url, protocol.JSON), signIn(t, url, h.Token)
	p.send(reflection("slow"))
	expect[*protocol.Delta](p)
	s.Close()

	if answer := string(protocol.Append(nil, p.afterDeltas(), false)); !strings.Contains(answer, `"id":"slow"`) {
		t.Errorf("the request got %s", answer)
	}
	for _, p := range []*peer{p, stranger, dial(t, url, protocol.JSON)} {
		p.expectError("", kernel.CodeShutdown, "shutting down")
		p.expectClosed()
	}
	if status, _ := fetch(t, http.MethodGet, url+"/healthz", ""); status != http.StatusServiceUnavailable {
		t.Errorf("/healthz gave %d", status)
	}
}
