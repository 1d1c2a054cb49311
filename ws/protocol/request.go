package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// The types of the frames that a client sends.
const (
	TypeHello    = "hello"
	TypeAsk      = "ask"
	TypeInvoke   = "invoke"
	TypeDecide   = "decide"
	TypeExecute  = "execute"
	TypeStatus   = "status"
	TypeCancel   = "cancel"
	TypeCatalog  = "catalog"
	TypeInbox    = "inbox"
	TypeTimeline = "timeline"
)

var requestTypes = []string{
	TypeHello, TypeAsk, TypeInvoke, TypeDecide, TypeExecute,
	TypeStatus, TypeCancel, TypeCatalog, TypeInbox, TypeTimeline,
}

// MaxID is the length of the longest request id, in bytes.
const MaxID = 128

// Request is any frame that a client sends. Each type uses a few of the fields.
type Request struct {
	Type, ID string

	// A hello's. Since is nil unless the client resumes.
	Token, Channel, Client string
	Since                  *int64
	NoEvents               bool

	Text, Cursor string

	// An invoke's: a capability with its parameters, or else steps.
	Step
	Steps          []Step
	Objective, Key string

	Binding, Action string
}

// Step is one capability with its parameters, a JSON object.
type Step struct {
	Capability string
	Params     json.RawMessage
}

// Decode reads an untrusted frame. Its error names the cause, and the request
// then holds only the id, if one could be found.
func Decode(message string, binary bool) (Request, error) {
	parse := parseText
	if binary {
		parse = parseBinary
	}
	var request Request
	value, err := parse(message)
	if err == nil {
		err = request.read(value)
	}
	if err != nil {
		return Request{ID: PeekID(message, binary)}, err
	}
	return request, nil
}

// PeekID finds the id of a frame that is malformed or cut short, if it can.
func PeekID(message string, binary bool) string {
	peek := peekText
	if binary {
		peek = peekBinary
	}
	if id := peek(message, "id"); len(id) <= MaxID {
		return id
	}
	return ""
}

func (r *Request) read(value any) error {
	o := newObject(value, "the frame")
	r.Type = o.required("type")
	r.ID = o.text("id")
	switch r.Type {
	case TypeHello:
		r.Token, r.Channel, r.Client = o.text("token"), o.text("channel"), o.text("client")
		r.Since, r.NoEvents = o.count("since"), !o.flag("events", true)
	case TypeAsk:
		r.Text, r.Cursor = o.text("text"), o.text("cursor")
	case TypeInvoke:
		r.readInvoke(o)
	case TypeDecide:
		r.Binding = o.required("binding")
	case TypeExecute, TypeStatus, TypeCancel:
		r.Action = o.required("action")
	case TypeInbox, TypeTimeline:
		r.Cursor = o.text("cursor")
	}
	switch {
	case o.err != nil:
		return o.err
	case !slices.Contains(requestTypes, r.Type):
		return fmt.Errorf("the type %.40q is unknown; use one of %s", r.Type, strings.Join(requestTypes, ", "))
	case r.ID == "" && r.Type != TypeHello:
		return errors.New(`"id" is missing; each request needs one, a string`)
	case len(r.ID) > MaxID:
		return fmt.Errorf(`"id" is longer than %d bytes`, MaxID)
	}
	return nil
}

// readInvoke refuses unknown fields: were a misspelt "params" or "key" ignored,
// something would run other than what was meant.
func (r *Request) readInvoke(o *object) {
	o.only("type", "id", "capability", "params", "steps", "objective", "key")
	r.Objective, r.Key = o.text("objective"), o.text("key")
	r.Step = Step{o.text("capability"), o.json("params")}
	for _, value := range o.list("steps") {
		step := newObject(value, "a step")
		step.only("capability", "params")
		r.Steps = append(r.Steps, Step{step.required("capability"), step.json("params")})
		o.fail(step.err)
	}
	switch {
	case r.Steps == nil && r.Capability == "":
		o.fail(errors.New(`"capability" is missing`))
	case r.Steps != nil && (r.Capability != "" || r.Params != nil):
		o.fail(errors.New(`give either "capability" and "params", or "steps"`))
	}
}

// Encode returns the request as MessagePack.
func (r *Request) Encode() ([]byte, error) {
	frame, err := r.fields()
	if err != nil {
		return nil, err
	}
	for key, text := range map[string]string{
		"type": r.Type, "id": r.ID, "token": r.Token, "channel": r.Channel, "client": r.Client,
		"text": r.Text, "cursor": r.Cursor, "objective": r.Objective, "key": r.Key,
		"binding": r.Binding, "action": r.Action,
	} {
		if text != "" {
			frame[key] = text
		}
	}
	if r.Since != nil {
		frame["since"] = *r.Since
	}
	if r.NoEvents {
		frame["events"] = false
	}
	if len(r.Steps) > 0 {
		steps := make([]any, len(r.Steps))
		for i, step := range r.Steps {
			if steps[i], err = step.fields(); err != nil {
				return nil, err
			}
		}
		frame["steps"] = steps
	}
	// Sorted, the id comes before the large fields, where a host that refuses
	// the frame for its size still finds it.
	var out bytes.Buffer
	encoder := msgpack.NewEncoder(&out)
	encoder.SetSortMapKeys(true)
	err = encoder.Encode(frame)
	return out.Bytes(), err
}

func (s Step) fields() (map[string]any, error) {
	fields := map[string]any{}
	if s.Capability != "" {
		fields["capability"] = s.Capability
	}
	if len(s.Params) > 0 {
		params, err := parseText(string(s.Params))
		if err != nil {
			return nil, fmt.Errorf("the parameters are %w", err)
		}
		fields["params"] = params
	}
	return fields, nil
}
