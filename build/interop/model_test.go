//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// toolCall is one turn of a scripted model.
type toolCall struct{ tool, arguments string }

// scriptedModel stands in for a model. It speaks Anthropic's Messages API and
// OpenAI's Responses API, makes its calls in order, and then says that it is done.
type scriptedModel struct {
	URL    string
	script []toolCall

	mu sync.Mutex
	// last is the agent's latest request with tools, and results are what it says they returned.
	last    string
	results []string
}

func newScriptedModel(t *testing.T, script []toolCall) *scriptedModel {
	m, mux := &scriptedModel{script: script}, http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", m.messages)
	mux.HandleFunc("POST /v1/responses", m.responses)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// next returns the call that follows the results so far. A request without tools, such as for a title, gets none.
func (m *scriptedModel) next(request []byte, results []string) (call toolCall, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !strings.Contains(string(request), "mcp__ancient") {
		return call, false
	}
	if m.last, m.results = string(request), results; len(results) >= len(m.script) {
		return call, false
	}
	return m.script[len(results)], true
}

func sendEvents(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		var head struct{ Type string }
		_ = json.Unmarshal([]byte(event), &head)
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", head.Type, event)
	}
}

func (m *scriptedModel) messages(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Messages []struct {
			Content []struct {
				Type    string
				Content json.RawMessage
			}
		}
	}
	_ = json.Unmarshal(body, &request) // a message whose content is a string holds no result
	var results []string
	for _, message := range request.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				results = append(results, string(block.Content))
			}
		}
	}
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	if call, ok := m.next(body, results); ok {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":"mcp__ancient__%s","input":{}}`, len(results), call.tool)
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, call.arguments), "tool_use"
	}
	sendEvents(w,
		fmt.Sprintf(`{"type":"message_start","message":{"id":"msg_%d","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`, len(results)),
		`{"type":"content_block_start","index":0,"content_block":`+block+`}`,
		`{"type":"content_block_delta","index":0,"delta":`+delta+`}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`)
}

func (m *scriptedModel) responses(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct {
		Input []struct {
			Type   string
			Output json.RawMessage
		}
	}
	_ = json.Unmarshal(body, &request) // a malformed one has no results, and the test fails for that
	var results []string
	for _, item := range request.Input {
		if item.Type == "function_call_output" {
			results = append(results, string(item.Output))
		}
	}
	item := `{"type":"message","role":"assistant","id":"msg_1","content":[{"type":"output_text","text":"Done."}]}`
	if call, ok := m.next(body, results); ok {
		item = fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","namespace":"mcp__ancient","name":%q,"arguments":%q}`, len(results),
			strings.ReplaceAll(call.tool, "-", "_"), call.arguments) // as Codex spells it
	}
	sendEvents(w,
		`{"type":"response.created","response":{"id":"resp_1"}}`,
		`{"type":"response.output_item.done","item":`+item+`}`,
		`{"type":"response.completed","response":{"id":"resp_1","usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}}`)
}
