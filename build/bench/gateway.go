package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

const upstreamConfig = `
[mcp.up]
url = "%s/mcp"
automatic_reads = ["read"]
`

type readArguments struct {
	Path  string `json:"path"`
	Bytes int    `json:"bytes"`
}

// text begins with the path, so that no two results are the same.
func (a readArguments) text() string {
	const line = "A line of an ordinary text file, fifty bytes long\n"
	return (a.Path + strings.Repeat(line, a.Bytes/len(line)+1))[:a.Bytes]
}

// upstream is an MCP server whose one tool does nothing but return text.
func upstream() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "upstream"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "read"}, func(_ context.Context, _ *mcp.CallToolRequest, a readArguments) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: a.text()}}}, nil, nil
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

// gateway makes the same call of a tool directly and through Ancient.
func (b *bench) gateway() error {
	bare, err := b.launchBare()
	if err != nil {
		return err
	}
	h, err := b.newHost(fmt.Sprintf(upstreamConfig, bare.url))
	if err != nil {
		return err
	}
	token, err := h.newAgent(agents[0])
	if err != nil {
		return err
	}
	direct, err := b.connectAgent(bare.url, token)
	if err != nil {
		return err
	}
	through, err := b.connectAgent(h.url, token)
	if err != nil {
		return err
	}
	for _, size := range []struct {
		bytes  int
		target target
	}{{100, atMost(4)}, {100_000, atMost(1.5)}} {
		figures, err := medians(b.rounds, b.reading(through, "up_read", size.bytes), b.reading(direct, "read", size.bytes))
		if err != nil {
			return err
		}
		job := "An automatic read of " + count(size.bytes) + " bytes through the MCP gateway"
		b.add(line{job, figures[0], "the direct call", figures[1], size.target})
	}
	return nil
}

func (b *bench) connectAgent(url, token string) (*mcp.ClientSession, error) {
	web := oauth2.NewClient(b.ctx, oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}))
	web.Timeout = time.Minute
	transport := &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: web}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.ctx, transport, nil)
	if err == nil {
		b.later(func() { _ = session.Close() })
	}
	return session, err
}

func (b *bench) reading(agent *mcp.ClientSession, tool string, bytes int) func() (figure, error) {
	return func() (figure, error) {
		return median(b.period/10, func() error {
			arguments := readArguments{fmt.Sprint(nextNumber(), ".txt"), bytes}
			result, err := agent.CallTool(b.ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
			if err != nil {
				return err
			}
			for _, content := range result.Content {
				if text, ok := content.(*mcp.TextContent); ok && text.Text == arguments.text() {
					return nil
				}
			}
			answer, err := json.Marshal(result)
			return errors.Join(fmt.Errorf("%s returned %.300s", tool, answer), err)
		})
	}
}
