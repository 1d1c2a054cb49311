package mcp

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// lenient accepts what JavaScript's parser does, such as half of a surrogate pair.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// rpc makes requests beside the SDK's session, and returns their results as
// they were sent. The SDK would round numbers, drop the fields that it does not
// know, and decode a large result several times.
type rpc struct {
	sdk.Connection
	// alive ends when no more answers can come.
	alive   context.Context
	pending *pending
}

// pending holds each *pendingRequest by its id, which is also its progress token.
type pending struct {
	sync.Map
	made atomic.Int64
}

// nextID is a number, since some servers take nothing else, and far above the SDK's own ids.
func (p *pending) nextID() float64 { return float64(1<<30 + p.made.Add(1)) }

type pendingRequest struct {
	answer   chan *jsonrpc.Response
	progress func(sdk.ProgressNotificationParams)
}

// Read returns the next message that is not about one of rpc's own requests.
func (r *rpc) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := r.Connection.Read(ctx)
		if err != nil || !r.deliver(message) {
			return message, err
		}
	}
}

func (r *rpc) deliver(message jsonrpc.Message) bool {
	switch message := message.(type) {
	case *jsonrpc.Response:
		id, _ := message.ID.Raw().(int64)
		request, ok := r.pending.LoadAndDelete(float64(id))
		if ok {
			request.(*pendingRequest).answer <- message
		}
		return ok
	case *jsonrpc.Request:
		if message.Method != "notifications/progress" {
			return false
		}
		var progress sdk.ProgressNotificationParams
		if json.Unmarshal(message.Params, &progress, lenient) == nil {
			r.pending.report(progress)
		}
	}
	return true
}

func (p *pending) report(progress sdk.ProgressNotificationParams) {
	token, _ := progress.ProgressToken.(float64)
	if request, ok := p.Load(token); ok && request.(*pendingRequest).progress != nil {
		request.(*pendingRequest).progress(progress)
	}
}

// params are those of the requests that rpc makes.
type params struct {
	Meta      sdk.Meta       `json:"_meta,omitempty"`
	Cursor    string         `json:"cursor,omitempty"`
	Name      string         `json:"name,omitempty"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Task      *struct{}      `json:"task,omitzero"`
	TaskID    string         `json:"taskId,omitempty"`
	RequestID float64        `json:"requestId,omitzero"`
}

// request sends one request and waits for its result. progress may be nil.
func (r *rpc) request(ctx context.Context, method string, p params, progress func(sdk.ProgressNotificationParams)) (jsontext.Value, error) {
	id, request := r.pending.nextID(), &pendingRequest{make(chan *jsonrpc.Response, 1), progress}
	if progress != nil {
		if p.Meta == nil {
			p.Meta = sdk.Meta{}
		}
		p.Meta["progressToken"] = id
	}
	r.pending.Store(id, request)
	defer r.pending.Delete(id)
	err := r.send(ctx, id, method, p)
	if err != nil && ctx.Err() == nil && len(request.answer) == 0 {
		return nil, err
	}
	var answer *jsonrpc.Response
	select {
	case answer = <-request.answer:
	case <-r.alive.Done():
		if len(request.answer) == 0 {
			return nil, context.Cause(r.alive)
		}
		answer = <-request.answer
	case <-ctx.Done():
		go r.cancel(id)
		return nil, ctx.Err()
	}
	return jsontext.Value(answer.Result), answer.Error
}

// send writes a request, or a notification if id is nil.
func (r *rpc) send(ctx context.Context, id any, method string, p params) error {
	encoded, err := json.Marshal(p, lenient)
	requestID, idErr := jsonrpc.MakeID(id)
	if err := errors.Join(err, idErr); err != nil {
		return err
	}
	return r.Write(ctx, &jsonrpc.Request{ID: requestID, Method: method, Params: encoded})
}

func (r *rpc) cancel(id float64) {
	ctx, stop := context.WithTimeout(r.alive, 5*time.Second)
	defer stop()
	_ = r.send(ctx, nil, "notifications/cancelled", params{RequestID: id}) // the call's outcome is unknown either way
}

// decodeMessage returns nil for data that is not JSON-RPC.
func decodeMessage(data []byte) jsonrpc.Message {
	var wire struct {
		Version string         `json:"jsonrpc"`
		ID      any            `json:"id"`
		Method  string         `json:"method"`
		Params  jsontext.Value `json:"params"`
		Result  jsontext.Value `json:"result"`
		Error   *jsonrpc.Error `json:"error"`
	}
	if json.Unmarshal(data, &wire, lenient) != nil || wire.Version != "2.0" {
		return nil
	}
	id, err := jsonrpc.MakeID(wire.ID)
	switch {
	case err != nil:
		return nil
	case wire.Method != "":
		return &jsonrpc.Request{ID: id, Method: wire.Method, Params: []byte(wire.Params)}
	case !id.IsValid():
		return nil
	case wire.Error != nil:
		return &jsonrpc.Response{ID: id, Error: wire.Error}
	}
	return &jsonrpc.Response{ID: id, Result: []byte(wire.Result)}
}

// opened is a transport whose connection has been made already.
type opened struct{ sdk.Connection }

func (o opened) Connect(context.Context) (sdk.Connection, error) { return o.Connection, nil }
