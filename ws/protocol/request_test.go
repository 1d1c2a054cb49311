package protocol_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/wire"
	"github.com/ancientos/ancient/ws/protocol"
)

// packed builds a map of MessagePack from short keys and encoded values.
func packed(pairs ...string) string {
	b := []byte{0x80 + byte(len(pairs)/2)}
	for i := 0; i < len(pairs); i += 2 {
		b = append(wire.AppendString(b, pairs[i]), pairs[i+1]...)
	}
	return string(b)
}

func str(s string) string { return string(wire.AppendString(nil, s)) }

func withParams(params string) string {
	return packed("type", str("invoke"), "id", str("7"), "capability", str("c"), "params", params)
}

func withJSONParams(params string) string {
	return `{"type":"invoke","id":"7","capability":"c","params":` + params + `}`
}

var malformed = []struct {
	name, message string
	binary        bool
	id, cause     string
}{
	{"empty", "", false, "", "ends in the middle"},
	{"empty", "", true, "", "ends in the middle"},
	{"prose", "hello there", false, "", "invalid character"},
	{"not a map", `["ask"]`, false, "", "must be a map"},
	{"not a map", "\x91\x01", true, "", "must be a map"},
	{"no type", `{"id":"7"}`, false, "7", `"type" is missing`},
	{"unknown type", `{"type":"approve","id":"7"}`, false, "7", `"approve" is unknown`},
	{"no id", `{"type":"ask","text":"x"}`, false, "", `"id" is missing`},
	{"numeric id", `{"type":"ask","id":7}`, false, "", `"id" must be a string`},
	{"long id", `{"type":"ask","id":"` + strings.Repeat("x", 129) + `"}`, false, "", "longer than 128"},
	{"wrong type", `{"type":"ask","text":5,"id":"7"}`, false, "7", `"text" must be a string`},
	{"wrong type", packed("type", str("ask"), "text", "\x05", "id", str("7")), true, "7", `"text" must be a string`},
	{"no binding", `{"type":"decide","id":"7"}`, false, "7", `"binding" is missing`},
	{"key in other case", `{"type":"execute","id":"7","Action":"act_1"}`, false, "7", `"action" is missing`},
	{"misspelt field", `{"type":"invoke","id":"7","capability":"c","param":{}}`, false, "7", `"param" is unknown`},
	{"misspelt in step", `{"type":"invoke","id":"7","steps":[{"capability":"c","args":{}}]}`, false, "7", `"args" is unknown`},
	{"both forms", `{"type":"invoke","id":"7","capability":"c","steps":[{"capability":"c"}]}`, false, "7", "either"},
	{"no steps", `{"type":"invoke","id":"7","steps":[]}`, false, "7", `"capability" is missing`},
	{"params as list", withJSONParams(`[]`), false, "7", `"params" must be a map`},
	{"negative since", `{"type":"hello","since":-1}`, false, "", `"since" must be`},
	{"since as text", `{"type":"hello","since":"3"}`, false, "", `"since" must be`},
	{"duplicate", withJSONParams(`{"a":1,"\u0061":2}`), false, "7", "same key twice"},
	{"duplicate", withParams(packed("a", "\x01", "a", "\x02")), true, "7", "same key twice"},
	{"bad UTF-8", withJSONParams("{\"a\":\"\xff\"}"), false, "7", "UTF-8"},
	{"bad UTF-8", withParams(packed("a", "\xa1\xff")), true, "7", "UTF-8"},
	{"lone surrogate", withJSONParams(`{"a":"\ud800 alone"}`), false, "7", "surrogate"},
	{"infinite", withJSONParams(`{"a":1e999}`), false, "7", "not finite"},
	{"infinite", withParams(packed("a", "\xca\x7f\x80\x00\x00")), true, "7", "not finite"},
	{"deep", withJSONParams(strings.Repeat("[", 1<<20)), false, "7", "nested more than"},
	{"deep", withParams(strings.Repeat("\x91", 1<<20)), true, "7", "nested more than"},
	{"many", withJSONParams(`{"a":[` + strings.Repeat("0,", wire.MaxValues) + `0]}`), false, "7", "more than 100000 values"},
	{"huge claim", withParams("\xdd\xff\xff\xff\xff"), true, "7", "ends in the middle"},
	{"extension", withParams("\xd4\x01\x00"), true, "7", "extension"},
	{"trailing", withJSONParams(`{}`) + "{}", false, "7", "after the end"},
	{"trailing", withParams("\x80") + "\x80", true, "7", "after the end"},
}

func TestMalformedFramesNameTheCauseAndKeepTheID(t *testing.T) {
	for _, c := range malformed {
		request, err := protocol.Decode(c.message, c.binary)
		if err == nil || !strings.Contains(err.Error(), c.cause) || !reflect.DeepEqual(request, protocol.Request{ID: c.id}) {
			t.Errorf("%s (binary: %v): got %+v, %v; want id %q and %q", c.name, c.binary, request, err, c.id, c.cause)
		}
	}
}

func TestBothEncodingsAllowTheSameDepth(t *testing.T) {
	for depth := wire.MaxDepth - 4; depth < wire.MaxDepth+2; depth++ {
		message := withParams(packed("a", strings.Repeat("\x91", depth)+"\x01"))
		_, binaryErr := protocol.Decode(message, true)
		_, textErr := protocol.Decode(string(wire.AppendJSON(nil, message)), false)
		if refused := depth+2 > wire.MaxDepth; (binaryErr != nil) != refused || (textErr != nil) != refused {
			t.Errorf("depth %d: MessagePack gave %v, and JSON %v", depth, binaryErr, textErr)
		}
	}
}

func TestNumbersStayExact(t *testing.T) {
	const params = `{"a":9007199254740993,"b":123456789012345678901234567890,"c":0.10,"d":"<&>"}`
	request, err := protocol.Decode(withJSONParams(params), false)
	if err != nil || string(request.Params) != params {
		t.Errorf("JSON gave %s, %v", request.Params, err)
	}
	if _, err := request.Encode(); err == nil || !strings.Contains(err.Error(), "64 bits") {
		t.Errorf("a number that MessagePack would round gave %v", err)
	}
	request, err = protocol.Decode(withParams(packed("a", "\xcf"+strings.Repeat("\xff", 8))), true)
	if err != nil || string(request.Params) != `{"a":18446744073709551615}` {
		t.Errorf("MessagePack gave %s, %v", request.Params, err)
	}
}

func TestNullAndUnknownFieldsAreIgnored(t *testing.T) {
	request, err := protocol.Decode(` {"type":"hello","token":"t","since":null,"colour":"red"}`+"\r\n", false)
	if want := (protocol.Request{Type: "hello", Token: "t"}); err != nil || !reflect.DeepEqual(request, want) {
		t.Errorf("got %+v, %v", request, err)
	}
}

func TestRequestsSurviveBothEncodings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := func() string { return rapid.StringN(1, 20, protocol.MaxID).Draw(t, "word") }
		step := func() protocol.Step {
			params, _ := json.Marshal(map[string]any{"n": rapid.Int64().Draw(t, "n"), "list": []any{true, nil, 1.5}})
			return protocol.Step{Capability: word(), Params: params}
		}
		want := rapid.SampledFrom([]protocol.Request{
			{Type: "hello", Token: word(), Channel: word(), Client: word(), NoEvents: true, Since: new(rapid.Int64Min(0).Draw(t, "since"))},
			{Type: "ask", ID: word(), Text: word(), Cursor: word()},
			{Type: "invoke", ID: word(), Step: step(), Objective: word(), Key: word()},
			{Type: "invoke", ID: word(), Steps: []protocol.Step{step(), step()}},
			{Type: "decide", ID: word(), Binding: word()},
			{Type: "cancel", ID: word(), Action: word()},
			{Type: "inbox", ID: word(), Cursor: word()},
		}).Draw(t, "request")
		message, err := want.Encode()
		if err != nil {
			t.Fatal(err)
		}
		for binary, message := range map[bool][]byte{true: message, false: wire.AppendJSON(nil, string(message))} {
			if got, err := protocol.Decode(string(message), binary); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("binary %v: got %+v, %v", binary, got, err)
			}
		}
	})
}

func TestTextFramesAreAlwaysUTF8(t *testing.T) {
	frame := protocol.Append([]byte("  "), &protocol.Event{Type: "event", Card: &card.Action{Result: "a\xffb"}}, false)
	if !utf8.Valid(frame) || !json.Valid(frame) || !strings.Contains(string(frame), "a\uFFFDb") {
		t.Errorf("got %q", frame)
	}
}

func FuzzFrames(f *testing.F) {
	for _, c := range malformed {
		if len(c.message) < 1000 {
			f.Add(c.message, c.binary)
		}
	}
	f.Add(withParams(packed("a", "\x92\x01\xc3")), true)
	f.Add(withJSONParams(`{"a":[1.5,"é",null]}`), false)
	f.Add(string(protocol.Append(nil, &protocol.Reply{Type: "reply", Reply: card.Reply{Cards: []card.Card{new(card.Report)}}}, true)), true)
	f.Fuzz(func(t *testing.T, message string, binary bool) {
		_, _ = protocol.ReadFrame(message) // must not panic
		request, err := protocol.Decode(message, binary)
		if !utf8.ValidString(request.ID) || len(request.ID) > protocol.MaxID {
			t.Fatalf("the id %q cannot be sent back", request.ID)
		}
		if err != nil {
			if cause := err.Error(); len(cause) > 1000 || !utf8.ValidString(cause) {
				t.Fatalf("the cause %q cannot be shown", cause)
			}
			return
		}
		if request.Params != nil && !json.Valid(request.Params) {
			t.Fatalf("the parameters %q are not JSON", request.Params)
		}
		if binary {
			twin, err := protocol.Decode(string(wire.AppendJSON(nil, message)), false)
			if request.Since == nil && (err != nil || twin.ID != request.ID || twin.Text != request.Text) {
				t.Fatalf("as JSON: %+v, %v; as MessagePack: %+v", twin, err, request)
			}
		}
	})
}
