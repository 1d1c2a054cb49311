package mcp_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
)

func TestOnlyTheCallThatWasTurnedAwayIsUnavailable(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusUnauthorized} {
		r := newRig(t)
		tools := fixture(r.dir)
		handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, nil)
		var holding, refusing atomic.Bool
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			switch {
			case refusing.Load():
				w.WriteHeader(status)
			case request.Method == http.MethodPost && holding.Load():
				w.Header().Set("Content-Type", "text/event-stream")
				_ = http.NewResponseController(w).Flush()
				refusing.Store(true)
				<-request.Context().Done()
			default:
				handler.ServeHTTP(w, request)
			}
		}))
		r.settings = mcp.Settings{URL: server.URL, Policy: mcp.Policy{Automatic: []string{"echo"}}}
		r.start()
		holding.Store(true)
		underway := make(chan error)
		go func() {
			_, err := r.run("echo", "{}")
			underway <- err
		}()
		r.eventually("the first call arrives", refusing.Load)
		if _, err := r.run("echo", "{}"); !unavailable(err) {
			t.Errorf("%d: the call that was turned away gave %v", status, err)
		}
		if err := <-underway; !errors.Is(err, adapter.ErrUnknown) {
			t.Errorf("%d: the call that had arrived gave %v", status, err)
		}
		server.CloseClientConnections()
		server.Close()
	}
}

func TestProxyThatLostTheCallLeavesItUnknown(t *testing.T) {
	r := newRig(t).start()
	for code, unknown := range map[int]bool{-32000: true, -32001: true, -32602: false, -32603: false} {
		_, err := r.run("refuse", fmt.Sprintf(`{"code":%d,"message":"no"}`, code))
		if err == nil || errors.Is(err, adapter.ErrUnknown) != unknown {
			t.Errorf("%d gave %v", code, err)
		}
	}
}
