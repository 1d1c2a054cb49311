package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Whatever a server writes, what is kept of it is whole JSON without the secret.
func FuzzAnswer(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"\u00312345 \ud83d"},{"type":"image","data":"AA=="}],"structuredContent":{"pin":12345}}}`)
	f.Add(`{"jsonrpc":"2.0","id":1,"result":{"properties":{"a":{"type":["string"],"enum":3},"b":null},"required":["a","a"]}}`)
	redact := strings.NewReplacer("12345", "[pin]").Replace
	f.Fuzz(func(t *testing.T, line string) {
		answer, ok := decodeMessage([]byte(line)).(*jsonrpc.Response)
		if !ok {
			return
		}
		if _, err := outline(answer.Result).Resolve(nil); err != nil {
			t.Errorf("as a schema: %v", err)
		}
		if r, err := decodeResult([]byte(answer.Result)); err == nil {
			r.plainText()
			encoded, err := r.encode(redact, redact)
			if err == nil && (!json.Valid([]byte(encoded)) || !strings.HasPrefix(encoded, richPrefix) || strings.Contains(encoded, `"12345`)) {
				t.Errorf("it is kept as %s", encoded)
			}
		}
	})
}
