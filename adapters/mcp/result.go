package mcp

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ancientos/ancient/host/adapter"
)

// The MCP gateway knows these two beginnings of an action's result too.
const (
	// richPrefix begins a result that is kept as the protocol's JSON.
	richPrefix = `{"content":[`
	// partialPrefix begins what is kept of a result that is too large for an action.
	partialPrefix = "[The result has "
)

// result is the answer to a call.
type result struct {
	Content    []content      `json:"content"`
	Structured jsontext.Value `json:"structuredContent"`
	IsError    bool           `json:"isError"`
	Type       string         `json:"resultType"`

	raw jsontext.Value
}

// content is as much of a part of a result as describing it takes.
type content struct {
	Type        string         `json:"type"`
	Text        string         `json:"text"`
	MIMEType    string         `json:"mimeType"`
	Data        string         `json:"data"`
	URI         string         `json:"uri"`
	Resource    *content       `json:"resource"`
	Annotations jsontext.Value `json:"annotations"`
}

func decodeResult(raw jsontext.Value) (*result, error) {
	r := &result{raw: raw}
	if err := json.Unmarshal(raw, r, lenient); err != nil {
		return nil, fmt.Errorf("its answer is not a tool's result: %w", err)
	}
	return r, nil
}

// isPlain reports whether one text says all that the result does. Server
// libraries often repeat that text as the only field of the structured content.
func (r *result) isPlain() bool {
	structured := r.Structured.Kind() != 0 && r.Structured.Kind() != 'n'
	if len(r.Content) == 0 {
		return !structured
	}
	first := r.Content[0]
	if len(r.Content) > 1 || first.Type != "text" || first.Annotations != nil ||
		strings.HasPrefix(first.Text, richPrefix) || strings.HasPrefix(first.Text, partialPrefix) {
		return false
	}
	var fields map[string]string
	return !structured || json.Unmarshal(r.Structured, &fields, lenient) == nil && len(fields) == 1 &&
		cmp.Or(fields["content"], fields["result"]) == first.Text
}

// encode returns the result as the protocol's JSON, with each string redacted.
// A short secret is left in base64 data, where it can match only by chance.
func (r *result) encode(redact, redactData func(string) string) (string, error) {
	var parts struct {
		Content    []jsontext.Value `json:"content"`
		Structured jsontext.Value   `json:"structuredContent,omitzero"`
	}
	if err := json.Unmarshal(r.raw, &parts, lenient); err != nil {
		return "", err
	}
	if parts.Structured.Kind() == 'n' {
		parts.Structured = nil
	}
	whole, err := json.Marshal(parts, lenient)
	if err != nil {
		return "", err
	}
	isData := func(key, text string) bool { return (key == "data" || key == "blob") && len(text) > 256 }
	// Each call of redact looks at the secrets' files, so all the texts are tried at once first.
	var texts strings.Builder
	encoded, err := mapStrings(whole, func(key, text string) string {
		if isData(key, text) {
			return redactData(text)
		}
		texts.WriteString(text + "\n")
		return text
	})
	if err == nil && redact(texts.String()) != texts.String() {
		encoded, err = mapStrings(encoded, func(key, text string) string {
			if isData(key, text) {
				return text
			}
			return redact(text)
		})
	}
	return string(encoded), err
}

// mapStrings copies JSON with each string and number changed. key is the one before it.
func mapStrings(value []byte, change func(key, text string) string) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, len(value)+1))
	decoder, encoder := jsontext.NewDecoder(bytes.NewBuffer(value), lenient), jsontext.NewEncoder(out, lenient)
	for key := ""; ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		if kind := token.Kind(); kind == '"' || kind == '0' {
			text := token.String()
			if changed := change(key, text); changed != text {
				token = jsontext.String(changed)
			}
			key = text
		}
		if err := encoder.WriteToken(token); err != nil || decoder.StackDepth() == 0 {
			return bytes.TrimSpace(out.Bytes()), err
		}
	}
}

// plainText is the result for a reader, with a mention of what is not text.
func (r *result) plainText() string {
	var parts []string
	for _, c := range r.Content {
		switch {
		case c.Type == "text":
			parts = append(parts, c.Text)
		case c.Resource != nil:
			parts = append(parts, "["+c.Resource.URI+"]\n"+c.Resource.Text)
		case c.Data != "":
			parts = append(parts, fmt.Sprintf("[%s, %d bytes]", c.MIMEType, len(strings.TrimRight(c.Data, "="))*3/4))
		default:
			parts = append(parts, "["+cmp.Or(c.URI, c.Type)+"]")
		}
	}
	if len(parts) == 0 && !r.isPlain() {
		return string(r.Structured)
	}
	return strings.Join(parts, "\n")
}

// keep returns the text that the action keeps: plain text as it is, and anything
// more as JSON. The whole of a large result is held for the gateway beside that.
func (s *server) keep(action string, r *result) (string, error) {
	const large = 16 << 10
	if r.isPlain() {
		if text := r.plainText(); len(text) <= adapter.MaxResult {
			return text, nil
		}
	}
	encoded, err := r.encode(s.redact, s.redactDistinctive)
	if err != nil {
		return "", err
	}
	if len(encoded) > large {
		s.manager.recent.hold(action, encoded)
	}
	if len(encoded) <= adapter.MaxResult {
		return encoded, nil
	}
	return fmt.Sprintf("%s%d bytes. An agent is given all of it; here is its text, as far as it fits.]\n%s",
		partialPrefix, len(encoded), r.plainText()), nil
}
