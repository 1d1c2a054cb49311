package protocol

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// The types of the frames that a client sends.
const (
	TypeHello       = "hello"
	TypePing        = "ping"
	TypeAsk         = "ask"
	TypeInvoke      = "invoke"
	TypeDecide      = "decide"
	TypeDecline     = "decline"
	TypeExecute     = "execute"
	TypeStatus      = "status"
	TypeCancel      = "cancel"
	TypeUndo        = "undo"
	TypeCatalog     = "catalog"
	TypeInbox       = "inbox"
	TypeTimeline    = "timeline"
	TypeHistory     = "history"
	TypeDevices     = "devices"
	TypeRevoke      = "revoke"
	TypeConsistency = "consistency"
	TypeHealth      = "health"
	TypeSession     = "session"

	TypeOpenDraft    = "open_draft"
	TypeDraft        = "draft"
	TypeSubmitDraft  = "submit_draft"
	TypeDiscardDraft = "discard_draft"
)

// requestFields lists each type's fields beside type, id and not_after. One that ends in ! is required.
var requestFields = map[string][]string{
	TypeHello:        {"token", "channel", "client", "since", "events", "time_zone"},
	TypePing:         {},
	TypeAsk:          {"text", "cursor"},
	TypeInvoke:       {"capability", "params", "steps", "objective", "key"},
	TypeDecide:       {"binding!", "run", "reason"},
	TypeDecline:      {"reviews", "reason"},
	TypeExecute:      {"action!"},
	TypeStatus:       {"action!", "full"},
	TypeCancel:       {"action!"},
	TypeUndo:         {"action!"},
	TypeCatalog:      {},
	TypeInbox:        {"cursor", "search", "requester", "capability", "state", "group", "brief"},
	TypeHistory:      {"cursor", "search", "target", "capability", "requester", "decider", "outcome", "from", "until", "changes", "limit"},
	TypeDevices:      {},
	TypeHealth:       {},
	TypeSession:      {},
	TypeRevoke:       {"name!"},
	TypeConsistency:  {"checkpoint!"},
	TypeOpenDraft:    {"objective"},
	TypeDraft:        {},
	TypeSubmitDraft:  {},
	TypeDiscardDraft: {},
	TypeTimeline:     {"cursor"},
}

// MaxID is the length of the longest request id, in bytes.
const MaxID = 128

// Request is any frame that a client sends. Each type uses a few of the fields.
type Request struct {
	Type, ID string
	// NotAfter is the host's time, in Unix milliseconds, after which the request is refused.
	NotAfter *int64

	// A hello's. Since is nil unless the client resumes.
	Token, Channel, Client, TimeZone string
	Since                            *int64
	NoEvents                         Negated `wire:"events"`

	Text, Cursor string

	// An invoke's: a capability with its parameters, or else steps.
	Step
	Steps          []Step
	Objective, Key string

	Binding, Action, Reason string
	Run, Full               bool
	Reviews                 []string

	// The filters of a list, with Capability.
	Search, Requester, State              string
	Target, Decider, Outcome, From, Until string
	Group, Brief, Changes                 bool
	Limit                                 *int64

	// Name is that of a token.
	Name, Checkpoint string
}

// field returns a pointer to the field that has a name on the wire.
func (r *Request) field(name string) any {
	return reflect.ValueOf(r).Elem().FieldByIndex(fieldIndexes[name]).Addr().Interface()
}

// fieldIndexes finds a field by its name on the wire, which is its Go name in snake case.
var fieldIndexes = func() map[string][]int {
	indexes, inner := map[string][]int{}, regexp.MustCompile(`\B[A-Z]`)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Request]()) {
		indexes[cmp.Or(field.Tag.Get("wire"), strings.ToLower(inner.ReplaceAllString(field.Name, "_$0")))] = field.Index
	}
	return indexes
}()

// Negated holds the opposite of a flag that is true unless it is sent.
type Negated bool

// names returns the fields of the request's type, and those of them that it needs.
func (r *Request) names() (all, required []string) {
	for _, name := range requestFields[r.Type] {
		name, needed := strings.CutSuffix(name, "!")
		if all = append(all, name); needed {
			required = append(required, name)
		}
	}
	return append(all, "not_after"), required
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
	r.Type, r.ID = o.required("type"), o.text("id")
	names, required := r.names()
	if r.Type == TypeInvoke { // were a misspelt "params" or "key" ignored, something else would run
		o.only(append([]string{"type", "id"}, names...)...)
	}
	for _, name := range required {
		o.required(name)
	}
	for _, name := range names {
		o.readInto(name, r.field(name))
	}
	switch _, known := requestFields[r.Type]; {
	case o.err != nil:
		return o.err
	case !known:
		return fmt.Errorf("the type %.40q is unknown; use one of %s", r.Type, strings.Join(slices.Sorted(maps.Keys(requestFields)), ", "))
	case r.ID == "" && r.Type != TypeHello:
		return errors.New(`"id" is missing; each request needs one, a string`)
	case len(r.ID) > MaxID:
		return fmt.Errorf(`"id" is longer than %d bytes`, MaxID)
	case r.Type == TypeInvoke && r.Steps == nil && r.Capability == "":
		return errors.New(`"capability" is missing`)
	case r.Steps != nil && (r.Capability != "" || r.Params != nil):
		return errors.New(`give either "capability" and "params", or "steps"`)
	}
	return nil
}

// Encode returns the request as MessagePack.
func (r *Request) Encode() ([]byte, error) {
	frame := map[string]any{"type": r.Type}
	if r.ID != "" {
		frame["id"] = r.ID
	}
	names, _ := r.names()
	for _, name := range names {
		value, err := wireValue(r.field(name))
		if err != nil {
			return nil, err
		}
		if value != nil {
			frame[name] = value
		}
	}
	// Sorted, the id comes before the large fields, where a host that refuses
	// the frame for its size still finds it.
	var out bytes.Buffer
	encoder := msgpack.NewEncoder(&out)
	encoder.SetSortMapKeys(true)
	err := encoder.Encode(frame)
	return out.Bytes(), err
}

// wireValue returns what to send for a field, or nil to leave it out.
func wireValue(field any) (any, error) {
	if reflect.ValueOf(field).Elem().IsZero() {
		return nil, nil
	}
	switch field := field.(type) {
	case *Negated:
		return false, nil
	case *json.RawMessage:
		params, err := parseText(cmp.Or(string(*field), "null"))
		if err != nil {
			return nil, fmt.Errorf("the parameters are %w", err)
		}
		return params, nil
	case *[]Step:
		steps := make([]any, len(*field))
		for i, step := range *field {
			params, err := wireValue(&step.Params)
			if err != nil {
				return nil, err
			}
			steps[i] = map[string]any{"capability": step.Capability, "params": params}
		}
		return steps, nil
	}
	return field, nil
}
