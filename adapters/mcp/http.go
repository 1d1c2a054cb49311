package mcp

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxMessage bounds a server's answer, as the SDK does on its other paths.
const maxMessage = sdk.DefaultMaxEventSize

type postsKey struct{}

// countPosts counts the posts of one call that the server may have taken up.
// The call's error cannot tell: when a session ends, the SDK gives every call
// under way the same one.
func countPosts(ctx context.Context) (context.Context, *atomic.Int32) {
	posts := new(atomic.Int32)
	return context.WithValue(ctx, postsKey{}, posts), posts
}

type withHeaders map[string]string

func (headers withHeaders) RoundTrip(request *http.Request) (response *http.Response, err error) {
	request = request.Clone(request.Context())
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	if posts, ok := request.Context().Value(postsKey{}).(*atomic.Int32); ok && request.Method == http.MethodPost {
		posts.Add(1)
		defer func() {
			if turnedAway(response, err) {
				posts.Add(-1)
			}
		}()
	}
	response, err = http.DefaultTransport.RoundTrip(request)
	if err == nil && !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage)
	}
	return response, err
}

func turnedAway(response *http.Response, err error) bool {
	if err != nil {
		network, ok := errors.AsType[*net.OpError](err)
		return ok && network.Op == "dial"
	}
	status := response.StatusCode
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound
}
