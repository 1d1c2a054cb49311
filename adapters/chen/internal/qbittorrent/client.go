// Package qbittorrent speaks the Web API of qBittorrent 4.4 to 5.2.
package qbittorrent

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/ancientos/ancient/adapters/chen/internal/service"
)

const (
	form = "application/x-www-form-urlencoded"
	// oldestAPI can tag a torrent as it is added, and reports seeding time.
	oldestAPI = "v2.8.3"
	// stopAPI renamed pause and resume to stop and start.
	stopAPI = "v2.11.0"
)

// Client is safe for concurrent use.
type Client struct {
	service.Service
	// Username goes with Key as the password. Without one, Key is an API key.
	Username string

	mu     sync.Mutex
	cookie string
	// rejected ends all attempts to log in, because five failures get the
	// machine banned. A change of configuration makes a new client.
	rejected error
}

// Probe checks the address, the credentials and the version.
func (c *Client) Probe(ctx context.Context) error {
	_, err := c.version(ctx)
	return err
}

func (c *Client) version(ctx context.Context) (string, error) {
	body, err := c.expect(ctx, service.Request{URL: c.endpoint("app/webapiVersion", nil)})
	version := "v" + strings.TrimSpace(string(body))
	switch {
	case err != nil:
		return "", err
	case !semver.IsValid(version):
		return "", c.WrongAPI()
	case semver.Compare(version, oldestAPI) < 0:
		return "", c.Misconfigured("url", "is too old (Web API %s)", version).Remedy("Upgrade to qBittorrent 4.4 or later.")
	}
	return version, nil
}

func (c *Client) endpoint(name string, query url.Values) string {
	return c.Address("/api/v2/"+name, query)
}

func (c *Client) get(ctx context.Context, name string, query url.Values, into any) error {
	body, err := c.expect(ctx, service.Request{URL: c.endpoint(name, query)})
	if err == nil && json.Unmarshal(body, into) != nil {
		return c.WrongAPI()
	}
	return err
}

func (c *Client) post(ctx context.Context, name string, fields url.Values) error {
	_, err := c.expect(ctx, service.Request{URL: c.endpoint(name, nil), ContentType: form, Body: fields.Encode()})
	return err
}

// expect returns the body of a successful reply.
func (c *Client) expect(ctx context.Context, request service.Request) ([]byte, error) {
	reply, err := c.send(ctx, request)
	if err == nil && !reply.OK() {
		err = c.refused(reply)
	}
	return reply.Body, err
}

func (c *Client) refused(reply service.Reply) error {
	if reply.Status == http.StatusUnauthorized {
		return c.Misconfigured("the credentials and url", "refuses the request (HTTP 401), "+
			"which it also does when the port in the address is not the one that it listens on")
	}
	return c.Refused(reply, "username and password, or api_key,")
}

// send logs in when there is no session, or qBittorrent has forgotten it.
func (c *Client) send(ctx context.Context, request service.Request) (service.Reply, error) {
	if c.Username == "" {
		if c.Key != "" {
			request.Header = http.Header{"Authorization": {"Bearer " + c.Key}}
		}
		return c.Do(ctx, request)
	}
	c.mu.Lock()
	cookie := c.cookie
	c.mu.Unlock()
	request.Header = http.Header{"Cookie": {cookie}}
	reply, err := c.Do(ctx, request)
	if err != nil || reply.Status != http.StatusForbidden {
		return reply, err
	}
	if cookie, err = c.login(ctx, cookie); err != nil {
		return service.Reply{}, err
	}
	request.Header.Set("Cookie", cookie)
	return c.Do(ctx, request)
}

// login returns a session other than the stale one.
func (c *Client) login(ctx context.Context, stale string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cookie != stale || c.rejected != nil {
		return c.cookie, c.rejected
	}
	reply, err := c.Do(ctx, service.Request{
		URL:         c.endpoint("auth/login", nil),
		ContentType: form,
		Body:        url.Values{"username": {c.Username}, "password": {c.Key}}.Encode(),
	})
	switch {
	case err != nil:
		return "", err
	case reply.Status == http.StatusForbidden:
		return "", c.Misconfigured("password", "has banned this machine after failed logins").
			Remedy("Check the password under [%s] in ancient.toml, then wait an hour or restart qBittorrent.", c.Table)
	case reply.Status == http.StatusUnauthorized || failed(reply):
		c.rejected = c.Misconfigured("username and password", "refuses the login").
			Remedy("Correct username and password under [%s] in ancient.toml. If you change them in qBittorrent instead, restart Ancient.", c.Table)
		return "", c.rejected
	case !reply.OK():
		return "", c.refused(reply)
	}
	var pairs []string
	for _, line := range reply.Header.Values("Set-Cookie") {
		pair, _, _ := strings.Cut(line, ";")
		pairs = append(pairs, pair)
	}
	c.cookie = strings.Join(pairs, "; ")
	return c.cookie, nil
}

// failed recognizes a failure before 5.2, which comes with HTTP 200.
func failed(reply service.Reply) bool { return strings.TrimSpace(string(reply.Body)) == "Fails." }
