package connect_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"
)

// oauthServer is an MCP server that is its own authorization server. It accepts
// only the token that it issued last, and each refresh token once.
func oauthServer(t *testing.T, issued *atomic.Int64, revoked *atomic.Bool) string {
	mux, handler := http.NewServeMux(), tools()
	web := httptest.NewServer(mux)
	t.Cleanup(func() { _ = web.Config.Close() })
	reply := func(w http.ResponseWriter, format string, args ...any) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, format, args...)
	}
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, `{"issuer":%q,"authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token","registration_endpoint":"%[1]s/register",
			"response_types_supported":["code"],"code_challenge_methods_supported":["S256"]}`, web.URL)
	})
	mux.HandleFunc("/register", func(w http.ResponseWriter, r *http.Request) {
		client := map[string]any{"client_id": "client"}
		_ = json.NewDecoder(r.Body).Decode(&client)
		encoded, _ := json.Marshal(client)
		reply(w, "%s", encoded)
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		back := url.Values{"code": {r.FormValue("code_challenge")}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("code") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) && r.FormValue("refresh_token") != fmt.Sprint("refresh-value-", issued.Load()) {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		revoked.Store(false)
		reply(w, `{"access_token":"access-value-%d","refresh_token":"refresh-value-%[1]d","token_type":"Bearer","expires_in":3600}`, issued.Add(1))
	})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if revoked.Load() || r.Header.Get("Authorization") != fmt.Sprint("Bearer access-value-", issued.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
	return web.URL + "/mcp"
}

func TestSignInLastsThroughRenewalAndRestart(t *testing.T) {
	d := newDesk(t)
	var issued atomic.Int64
	var revoked atomic.Bool
	wantAll(t, d.run("", "add", "notes", oauthServer(t, &issued, &revoked), "-y"), "ancient mcp login notes")

	printed, out := io.Pipe()
	go func() { // the browser
		for lines := bufio.NewScanner(printed); lines.Scan(); {
			if address := strings.TrimSpace(lines.Text()); strings.HasPrefix(address, "http://127.0.0.1") {
				if response, err := http.Get(address); err == nil {
					_ = response.Body.Close()
				}
			}
		}
	}()
	login := d.command("login", "notes")
	login.SetIn(strings.NewReader(""))
	login.SetOut(out)
	if err := login.Execute(); out.Close() != nil || err != nil {
		t.Fatal(err)
	}
	for round := range int64(3) {
		operator := d.Operator()
		done := operator.ApproveAndRun(d.invoke(operator, "notes.look").Review)
		if done.Action.Result != "seen with Bearer [secret notes-access-token]" || issued.Load() != round+1 {
			t.Fatalf("round %d, %d tokens: %s", round, issued.Load(), done.Text())
		}
		if revoked.Store(true); round == 1 {
			d.Restart()
		}
	}
}
