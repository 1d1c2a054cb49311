package server_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/ws/protocol"
	"github.com/ancientos/ancient/ws/server"
)

// fetch takes headers as names and values in turn.
func fetch(t *testing.T, method, url, body string, headers ...string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusSwitchingProtocols {
		return response.StatusCode, ""
	}
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

var named = server.Settings{
	PublicURL: "https://Ancient.home.example/",
	Hosts:     []string{"nas.lan:8420"},
	Origins:   []string{"http://luna.example:3000"},
}

// Every request here goes to the test's own server; only its headers name others.
func TestOnlyKnownHostsAreServed(t *testing.T) {
	s, url := serve(t, start(t, "").Kernel, named)
	machine, _ := os.Hostname()
	short, _, _ := strings.Cut(machine, ".")
	for host, known := range map[string]bool{
		"localhost:1": true, "LOCALHOST.": true, "192.0.2.7:8420": true, "[::1]:8420": true,
		machine: true, short + ".local:8420": true, "ancient.home.example": true, "nas.lan": true,
		"rebound.example": false, "localhost.rebound.example": false, "127.0.0.1.rebound.example": false,
		"luna.example": false, "x.ancient.home.example": false, ":80": false,
	} {
		for _, path := range []string{"/", "/healthz", "/ws", "/pair", "/metrics"} {
			status, answer := fetch(t, http.MethodGet, url+path, "", "Host", host)
			if refused := status == http.StatusForbidden && strings.Contains(answer, "public_url"); refused == known {
				t.Errorf("%s%s gave %d %s", host, path, status, answer)
			}
		}
	}
	s.Configure(server.Settings{})
	if status, _ := fetch(t, http.MethodGet, url, "", "Host", "nas.lan"); status != http.StatusForbidden {
		t.Errorf("a name taken out of the settings gave %d", status)
	}
}

func TestOnlyKnownPagesMayConnect(t *testing.T) {
	_, url := serve(t, start(t, "").Kernel, named)
	for _, c := range []struct {
		host, origin string
		allowed      bool
	}{
		{"localhost:8420", "", true},
		{"localhost:8420", "http://localhost:8420", true},
		{"[::1]:8420", "http://[::1]:8420", true},
		{"nas.lan", "https://nas.lan", true},
		{"127.0.0.1:8420", "https://ancient.home.example", true}, // a proxy replaced Host
		{"127.0.0.1:8420", "https://nas.lan", true},
		{"localhost:8420", "http://luna.example:3000", true},
		{"localhost:8420", "http://luna.example", false},
		{"localhost:8420", "http://localhost:3000", false},
		{"nas.lan:8420", "http://nas.lan:8080", false},
		{"localhost:8420", "https://elsewhere.example", false},
		{"localhost:8420", "null", false},
	} {
		headers := []string{"Host", c.host, "Origin", c.origin}
		posted, _ := fetch(t, http.MethodPost, url, "", headers...)
		upgraded, _ := fetch(t, http.MethodGet, url+"/ws", "", append(headers, "Connection", "Upgrade", "Upgrade", "websocket",
			"Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==")...)
		if (posted == http.StatusOK) != c.allowed || (upgraded == http.StatusSwitchingProtocols) != c.allowed {
			t.Errorf("%q at %s: a POST gave %d, and an upgrade %d", c.origin, c.host, posted, upgraded)
		}
	}
}

func TestItWorksBehindAReverseProxy(t *testing.T) {
	h := start(t, "")
	upstream, err := url.Parse(h.URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(upstream) }})
	defer proxy.Close()
	signIn(t, proxy.URL, h.Token).openReview("desk")
}

func TestAPairingCodeGivesOneToken(t *testing.T) {
	h := start(t, "")
	body := `{"code":"` + h.PairingCode() + `","device":"phone"}`
	var paired struct{ Token string }
	if _, answer := fetch(t, http.MethodPost, h.URL+"/pair", body); json.Unmarshal([]byte(answer), &paired) != nil || paired.Token == "" {
		t.Fatalf("got %s", answer)
	}
	signIn(t, h.URL, paired.Token)
	for body, code := range map[string]string{body: kernel.CodeUnauthorized, "code=1": kernel.CodeMalformed} {
		if status, answer := fetch(t, http.MethodPost, h.URL+"/pair", body); status/100 != 4 || !strings.Contains(answer, `"code":"`+code) {
			t.Errorf("%s gave %d %s", body, status, answer)
		}
	}
}

func TestMetricsNeedAToken(t *testing.T) {
	h := start(t, "")
	signIn(t, h.URL, h.Token).openReview("desk")
	for _, authorization := range []string{"", "Bearer wrong", "Basic " + h.Token} {
		if status, answer := fetch(t, http.MethodGet, h.URL+"/metrics", "", "Authorization", authorization); status != http.StatusUnauthorized {
			t.Errorf("%.12q gave %d %.200s", authorization, status, answer)
		}
	}
	_, answer := fetch(t, http.MethodGet, h.URL+"/metrics", "", "Authorization", "bearer "+h.NewToken("prometheus", "observer"))
	for _, sample := range []string{"ancient_requests_total 1", "ancient_actions_awaiting 1", "ancient_websockets 1", "ancient_evidence_broken 0"} {
		if !strings.Contains(answer, "\n"+sample+"\n") {
			t.Errorf("no %q in %.2000s", sample, answer)
		}
	}
}

func TestThereIsAlwaysRoomForAnOperator(t *testing.T) {
	h := start(t, "")
	_, url := serve(t, h.Kernel, server.Settings{MaxConnections: 4})
	refused := func(token, cause string) {
		t.Helper()
		greet(t, url, protocol.Request{Token: token}).expectError("", kernel.CodeOverLimit, cause)
	}
	noisy, other := h.NewToken("noisy", "agent"), h.NewToken("other", "observer")
	first := signIn(t, url, noisy)
	signIn(t, url, noisy)
	refused(noisy, "this token")
	refused(noisy+" ", "this token")
	signIn(t, url, other)
	refused(other, "kept for operators")
	signIn(t, url, h.Token)
	refused(h.Token, "its limit")

	first.Abort()
	apptest.Eventually(t, "the place to be free again", func() bool {
		_, welcomed := greet(t, url, protocol.Request{Token: noisy}).frame().(*protocol.Welcome)
		return welcomed
	})
}

func TestTheOldestUnauthenticatedConnectionMakesWay(t *testing.T) {
	h := start(t, "")
	var strangers []*peer
	for range server.MaxUnauthenticated + 1 {
		strangers = append(strangers, dial(t, h.URL, protocol.JSON))
	}
	signIn(t, h.URL, h.Token).openReview("desk")
	// It is told over_limit, or on a very slow machine that it was late.
	if frame := strangers[0].json(); !strings.HasPrefix(frame, `{"type":"error"`) {
		t.Errorf("the oldest got %s", frame)
	}
	strangers[0].expectClosed()
}
