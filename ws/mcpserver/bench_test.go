package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// BenchmarkGateway makes the same call of an MCP tool directly and through
// Ancient, in turn. "read" and "change" return that many bytes; "echo" is a read
// that is sent them too.
func BenchmarkGateway(b *testing.B) {
	for _, size := range []int{100, 100_000} {
		for _, kind := range []string{"read", "echo", "change"} {
			b.Run(fmt.Sprintf("%dB/%s", size, kind), func(b *testing.B) {
				content, arguments := strings.Repeat("A line of an ordinary text file, fifty bytes long\n", size/50), `{"path":"a.txt"}`
				if kind == "echo" {
					arguments = fmt.Sprintf(`{"text":%q}`, content)
				}
				server := mcp.NewServer(&mcp.Implementation{Name: "upstream"}, nil)
				server.AddTool(&mcp.Tool{Name: "answer", InputSchema: json.RawMessage(`{"type":"object"}`)},
					func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
						return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: content}}}, nil
					})
				address := serve(b, server)
				r := newRig(b, fmt.Sprintf(automaticUpstream+"read_only = %t\n[limits]\nrequests_per_second = 0\nagent_mib_per_day = 0\n", address, kind != "change"))
				direct, gateway := connect(b, overHTTP(address, ""), withSessions), r.connect("")
				timed := func(a *agent, tool string) float64 {
					start := time.Now()
					if got := a.call(tool, arguments); got.text != content {
						b.Fatal(got.text)
					}
					return float64(time.Since(start).Microseconds())
				}
				var alone, through []float64
				for b.Loop() {
					alone, through = append(alone, timed(direct, "answer")), append(through, timed(gateway, "up_answer"))
				}
				slices.Sort(alone)
				slices.Sort(through)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(alone[len(alone)/2], "direct-µs")
				b.ReportMetric(through[len(through)/2], "through-µs")
			})
		}
	}
}
