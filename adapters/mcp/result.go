package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/adapter"
)

// richPrefix begins a result that is kept as the protocol's JSON. The MCP
// gateway knows it too, and gives such a result to an agent as it came.
const richPrefix = `{"content":[`

// encodeResult keeps plain text as it is, and anything more as JSON.
func encodeResult(result *sdk.CallToolResult) string {
	text := plainText(result)
	if isPlain(result, text) && !strings.HasPrefix(text, richPrefix) {
		if len(text) > adapter.MaxResult {
			return tooLarge(len(text), text)
		}
		return text
	}
	encoded, err := json.Marshal(struct {
		Content    []sdk.Content `json:"content"`
		Structured any           `json:"structuredContent,omitempty"`
	}{append([]sdk.Content{}, result.Content...), result.StructuredContent})
	if err != nil || len(encoded) > adapter.MaxResult {
		return tooLarge(len(encoded), text)
	}
	return string(encoded)
}

func tooLarge(size int, text string) string {
	return fmt.Sprintf("[The result has %d bytes, and Ancient keeps %d. Only its text follows, as far as it fits.]\n%s",
		size, adapter.MaxResult, text)
}

// isPlain reports whether text says all that the result does. Server libraries
// often repeat a tool's text as the only field of its structured content.
func isPlain(result *sdk.CallToolResult, text string) bool {
	if len(result.Content) != 1 {
		return len(result.Content) == 0 && result.StructuredContent == nil
	}
	if _, ok := result.Content[0].(*sdk.TextContent); !ok {
		return false
	}
	if fields, ok := result.StructuredContent.(map[string]any); ok && len(fields) == 1 && (fields["content"] == text || fields["result"] == text) {
		return true
	}
	// Where the SDK has rounded a long id, the same JSON as text still has its digits.
	if rounded(result.StructuredContent) {
		var same any
		return json.Unmarshal([]byte(text), &same) == nil && reflect.DeepEqual(same, result.StructuredContent)
	}
	return result.StructuredContent == nil
}

// rounded reports whether decoded JSON holds a number too large to be exact.
func rounded(value any) bool {
	switch value := value.(type) {
	case float64:
		return math.Abs(value) >= 1<<53
	case []any:
		return slices.ContainsFunc(value, rounded)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), rounded)
	}
	return false
}

// plainText is the result for a reader, with a mention of what is not text.
func plainText(result *sdk.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, content.Text)
		case *sdk.ImageContent:
			parts = append(parts, fmt.Sprintf("[%s, %d bytes]", content.MIMEType, len(content.Data)))
		case *sdk.AudioContent:
			parts = append(parts, fmt.Sprintf("[%s, %d bytes]", content.MIMEType, len(content.Data)))
		case *sdk.ResourceLink:
			parts = append(parts, "["+content.URI+"]")
		case *sdk.EmbeddedResource:
			if content.Resource != nil {
				parts = append(parts, "["+content.Resource.URI+"]\n"+content.Resource.Text)
			}
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		encoded, _ := json.Marshal(result.StructuredContent) // it was decoded from JSON
		return string(encoded)
	}
	return strings.Join(parts, "\n")
}
