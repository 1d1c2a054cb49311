package mcpserver

import (
	"context"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient accepts what JavaScript's parser does, such as half of a surrogate pair.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// incoming is what the gateway and the relay read of a client's message. They
// answer calls themselves, because the SDK decodes and encodes a payload several
// times, rounds its numbers, and cannot stream progress on only some calls.
type incoming struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
		// RequestID is the call that a cancellation is for.
		RequestID jsontext.Value `json:"requestId"`
		Meta      struct {
			ProgressToken jsontext.Value `json:"progressToken"`
			// Protocol is set from firstStateless on.
			Protocol string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	} `json:"params"`
}

// decodeIncoming returns an empty message for one that is malformed, or a batch.
func decodeIncoming(data []byte) *incoming {
	if in := new(incoming); json.Unmarshal(data, in, lenient) == nil && in.Version == "2.0" {
		return in
	}
	return new(incoming)
}

func (in *incoming) isCall() bool {
	return in.Method == "tools/call" && (in.ID.Kind() == '"' || in.ID.Kind() == '0')
}

func (in *incoming) isCancellation() bool { return in.Method == "notifications/cancelled" }

// outgoing is a response or a notification.
type outgoing struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Result  *result        `json:"result,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  any            `json:"params,omitzero"`
}

func (in *incoming) respond(r *result) outgoing {
	if in.Params.Meta.Protocol >= firstStateless {
		r.Type = "complete"
	}
	return outgoing{Version: "2.0", ID: in.ID, Result: r}
}

// running holds the calls that a client can cancel.
type running struct{ cancels sync.Map }

type callID struct{ connection, id string }

// start returns the context of a call. done must be called when it has been answered.
func (r *running) start(ctx context.Context, connection string, in *incoming) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	id := callID{connection, string(in.ID)}
	r.cancels.Store(id, cancel)
	return ctx, func() {
		r.cancels.Delete(id)
		cancel()
	}
}

func (r *running) cancel(connection string, cancellation *incoming) {
	if cancel, ok := r.cancels.Load(callID{connection, string(cancellation.Params.RequestID)}); ok {
		cancel.(context.CancelFunc)()
	}
}
