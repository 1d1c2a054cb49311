package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	stdjson "encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/kernel"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// servePost answers a well-formed call of a known tool. It reports false for any
// other message, which is the SDK's to answer or refuse.
func (e *endpoint) servePost(w http.ResponseWriter, r *http.Request, session *kernel.Session) bool {
	body := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(body)
	body.Reset()
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody)); err != nil {
		http.Error(w, fmt.Sprintf("a request has at most %d MiB: %v", maxBody>>20, err), http.StatusRequestEntityTooLarge)
		return true
	}
	in, connection := decodeIncoming(body.Bytes()), cmp.Or(r.Header.Get(sessionHeader), r.Header.Get(connectionHeader))
	if in.isCancellation() && connection != "" {
		e.running.cancel(connection, in)
	}
	if !in.isCall() || !e.headersFit(r.Header, in) || !e.knows(r.Context(), in.Params.Name) && r.Header.Get(connectionHeader) == "" {
		r.Body = io.NopCloser(bytes.NewReader(bytes.Clone(body.Bytes())))
		return false
	}
	ctx, done := e.running.start(r.Context(), connection, in)
	defer done()
	out := &responder{w: w, buffer: body}
	x := &exchange{endpoint: e, session: session, connection: connection}
	if token := in.Params.Meta.ProgressToken; token != nil && strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		x.progress = &progress{upstream: e.upstream, send: func(report mcp.ProgressNotificationParams) {
			report.ProgressToken = token
			out.send(outgoing{Version: "2.0", Method: "notifications/progress", Params: report})
		}}
	}
	out.send(in.respond(x.callTool(ctx, in.Params.Name, stdjson.RawMessage(in.Params.Arguments))))
	return true
}

func (e *endpoint) headersFit(header http.Header, in *incoming) bool {
	if kind, _, _ := mime.ParseMediaType(header.Get("Content-Type")); kind != "application/json" {
		return false
	}
	if header.Get(connectionHeader) != "" {
		return true
	}
	if version := header.Get(versionHeader); version >= firstStateless || in.Params.Meta.Protocol != "" {
		return version == firstStateless && in.Params.Meta.Protocol == version &&
			header.Get("Mcp-Method") == in.Method && header.Get("Mcp-Name") == in.Params.Name
	}
	return e.hasSession(header.Get(sessionHeader))
}

// knows lists the tools again before it says that there is none of a name.
func (e *endpoint) knows(ctx context.Context, name string) bool {
	found := func() bool {
		_, ok := e.catalog.Load().find(name)
		return ok || ownTools[name] != nil
	}
	_ = e.refreshIfStale(ctx) // a list that is a little out of date is better than none
	return found() || e.refreshWhenStarted(ctx) == nil && found()
}

// responder writes a call's response as JSON or, after a notification, as events.
type responder struct {
	w         http.ResponseWriter
	buffer    *bytes.Buffer
	streaming bool
}

// send ignores a failure to write, which means that the client has gone.
func (out *responder) send(message outgoing) {
	out.buffer.Reset()
	if err := json.MarshalWrite(out.buffer, message, lenient); err != nil {
		http.Error(out.w, err.Error(), http.StatusInternalServerError)
		return
	}
	header := out.w.Header()
	header.Set("Cache-Control", "no-cache, no-transform")
	if out.streaming = out.streaming || message.Result == nil; !out.streaming {
		header.Set("Content-Type", "application/json")
		header.Set("Content-Length", strconv.Itoa(out.buffer.Len()))
		_, _ = out.w.Write(out.buffer.Bytes())
		return
	}
	header.Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(out.w, "event: message\ndata: %s\n\n", out.buffer.Bytes())
	_ = http.NewResponseController(out.w).Flush()
}

// callForSDK answers a call that came in a batch, as older versions of the protocol allow.
func (e *endpoint) callForSDK(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	x := &exchange{endpoint: e, session: e.currentSession(), connection: request.Session.ID()}
	return x.callTool(ctx, request.Params.Name, request.Params.Arguments).forSDK()
}
