//go:build interop

package interop

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

// browser is a WebDriver session, which finds things by the text that people see.
type browser struct {
	t   *testing.T
	url string
	// refusal is why the last click or typing failed.
	refusal error
}

const (
	elementKey = "element-6066-11e4-a52e-4f735466cecf"
	enterKey   = "\uE007"
)

func openBrowser(t *testing.T, driver, capabilities string) *browser {
	b := &browser{t: t, url: driver + "/session"}
	var session struct{ SessionID string }
	if err := b.call(http.MethodPost, "", `{"capabilities": {"alwaysMatch": `+capabilities+`}}`, &session); err != nil {
		t.Fatal(err)
	}
	b.url += "/" + session.SessionID
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the last refusal was %v, and the page says:\n%s", b.refusal, b.text())
		}
		_ = b.call(http.MethodDelete, "", "", nil) // it fails only if the browser has gone
	})
	return b
}

func (b *browser) call(method, path, body string, value any) error {
	request, err := http.NewRequest(method, b.url+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: 3 * time.Minute}).Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(err, fmt.Errorf("%s: %.300s", path, reply))
	}
	return json.Unmarshal(reply, &struct{ Value any }{value})
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

func (b *browser) script(source string, value any) error {
	return b.call(http.MethodPost, "/execute/sync", `{"args": [], "script": `+quoted(source)+`}`, value)
}

func (b *browser) visit(url string) {
	if err := b.call(http.MethodPost, "/url", `{"url": `+quoted(url)+`}`, nil); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) text() (text string) {
	_ = b.script("return document.body.innerText", &text) // a page that is loading has none
	return text
}

// eventually repeats a step until it works, as the page changes by itself.
func (b *browser) eventually(what string, step func() bool) {
	b.t.Helper()
	apptest.Eventually(b.t, what, func() bool {
		time.Sleep(200 * time.Millisecond)
		return step()
	})
}

func (b *browser) await(text string) {
	b.t.Helper()
	b.eventually(text, func() bool { return strings.Contains(b.text(), text) })
}

// use sends a command to the last visible control that has a label. The
// console disables controls for a moment when they appear or move.
func (b *browser) use(selector, label, command, body string) {
	b.t.Helper()
	find := fmt.Sprintf(`const control = [...document.querySelectorAll(%s)].findLast((e) =>
		e.getClientRects().length && !e.disabled && !e.closest("[aria-disabled=true]") &&
		[e.textContent, e.ariaLabel, e.labels?.[0]?.textContent].some((text) => text?.trim() === %s));
		// WebKit's driver does not scroll a pane to reach what it clicks.
		const top = control?.getBoundingClientRect().top;
		control?.scrollIntoView({block: "center", behavior: "instant"});
		return control?.getBoundingClientRect().top === top ? control : null`, quoted(selector), quoted(label))
	b.eventually(label, func() bool {
		var element map[string]string
		if b.script(find, &element) != nil || element == nil {
			return false
		}
		b.refusal = b.call(http.MethodPost, "/element/"+element[elementKey]+command, body, nil)
		return b.refusal == nil
	})
}

func (b *browser) press(label string) {
	b.t.Helper()
	b.use("button", label, "/click", "{}")
}

func (b *browser) enter(label, text string) {
	b.t.Helper()
	b.use("input, textarea", label, "/value", `{"text": `+quoted(text+enterKey)+`}`)
}
