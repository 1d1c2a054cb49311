package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

type postsKey struct{}

// countPosts counts the posts of one call that the server may have acted on.
// The call's error cannot tell: when a session ends, every call under way gets the same one.
func countPosts(ctx context.Context) (context.Context, *atomic.Int32) {
	posts := new(atomic.Int32)
	return context.WithValue(ctx, postsKey{}, posts), posts
}

// webTransport adds a server's credentials to requests, and sends them nowhere else.
type webTransport struct {
	settings Settings
	login    *login
	// session and rpc are set for the requests that a link makes beside the SDK's.
	session    *sdk.ClientSession
	rpc        *rpc
	lastStatus atomic.Int64
}

func (w *webTransport) client() *http.Client { return &http.Client{Transport: w} }

// checkRedirect allows only the redirect with which web frameworks add or drop
// a final slash. Any other would send the call somewhere unreviewed.
func checkRedirect(response *http.Response) error {
	target, err := response.Location()
	if err != nil || response.StatusCode/100 != 3 {
		return nil
	}
	from, to := withoutQuery(response.Request.URL.String()), withoutQuery(target.String())
	keepsMethod := response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect
	if keepsMethod && (from == to+"/" || to == from+"/") {
		return nil
	}
	return fmt.Errorf("it redirects to %s; if that is the right server, make that its url", to)
}

func withoutQuery(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return address
}

func (w *webTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if own, err := url.Parse(w.settings.URL); err != nil || own.Scheme != request.URL.Scheme || own.Host != request.URL.Host {
		return nil, fmt.Errorf("it asks for messages to be sent to another host, %s", request.URL.Host)
	}
	token, err := w.login.accessToken(request.Context(), "")
	if err != nil {
		return nil, err
	}
	response, err := w.send(request, token)
	if err != nil || response.StatusCode != http.StatusUnauthorized || w.settings.hasAuthorization() {
		return response, err
	}
	_ = response.Body.Close() // its status says all
	if token == "" {
		return nil, w.login.needed()
	}
	// The token may have been withdrawn before its time.
	if token, err = w.login.accessToken(request.Context(), token); err != nil {
		return nil, err
	}
	if request.GetBody != nil {
		request = request.Clone(request.Context())
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return w.send(request, token)
}

func (w *webTransport) send(request *http.Request, token string) (*http.Response, error) {
	request = request.Clone(request.Context())
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for name, value := range w.settings.Headers {
		request.Header.Set(name, value)
	}
	if w.session != nil {
		request.Header.Set("Mcp-Protocol-Version", w.session.InitializeResult().ProtocolVersion)
		if id := w.session.ID(); id != "" {
			request.Header.Set("Mcp-Session-Id", id)
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if posts, ok := request.Context().Value(postsKey{}).(*atomic.Int32); ok && request.Method == http.MethodPost && !turnedAway(response, err) {
		posts.Add(1)
	}
	if err != nil {
		return nil, err
	}
	if err := checkRedirect(response); err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	w.lastStatus.Store(int64(response.StatusCode))
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
		if w.rpc != nil && response.StatusCode == http.StatusOK && request.Method == http.MethodPost {
			return w.deliver(response)
		}
	}
	return response, nil
}

// errDelivered tells the SDK's connection that there is nothing left for it to read.
var errDelivered = errors.New("the answer has been delivered")

// deliver hands an answer in plain JSON straight to its request. The SDK would
// scan it three times, and pass it through two more goroutines.
func (w *webTransport) deliver(response *http.Response) (*http.Response, error) {
	body := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), maxMessage)+bytes.MinRead))
	_, err := body.ReadFrom(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	if answer, ok := decodeMessage(body.Bytes()).(*jsonrpc.Response); ok && w.rpc.deliver(answer) {
		return nil, errDelivered
	}
	response.Body = io.NopCloser(body)
	return response, nil
}

// turnedAway reports whether the server cannot have acted on a request.
func turnedAway(response *http.Response, err error) bool {
	if err != nil {
		network, ok := errors.AsType[*net.OpError](err)
		return ok && network.Op == "dial"
	}
	switch response.StatusCode {
	case http.StatusTemporaryRedirect, http.StatusPermanentRedirect, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return true
	}
	return false
}
