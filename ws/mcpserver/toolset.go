package mcpserver

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// toolset is an MCP server whose tools come from elsewhere and can change.
type toolset struct {
	server *mcp.Server
	call   mcp.ToolHandler

	mu    sync.Mutex
	tools map[string]*mcp.Tool
}

// newToolset calls refresh before it lists the tools or says that it has none of some name.
func newToolset(refresh func(context.Context) error, instructions func(context.Context) string, call mcp.ToolHandler) *toolset {
	t := &toolset{call: call}
	t.server = mcp.NewServer(&mcp.Implementation{Name: "ancient", Title: "Ancient", Version: "1"}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
		// Each token has its own list.
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	t.server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, calling := request.(*mcp.CallToolRequest)
			if method == "tools/list" || calling && call.Params != nil && !t.has(call.Params.Name) {
				// A list that is a little out of date is better than none.
				if err := refresh(ctx); err != nil && (calling || !t.has(toolAsk)) {
					return nil, err
				}
			}
			result, err := next(ctx, method, request)
			if hello, ok := result.(*mcp.InitializeResult); ok && hello != nil {
				hello.Instructions = instructions(ctx)
			} else if hello, ok := result.(*mcp.DiscoverResult); ok && hello != nil {
				hello.Instructions = instructions(ctx)
			}
			return result, err
		}
	})
	return t
}

func (t *toolset) has(name string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tools[name] != nil
}

// replace makes these the tools. Clients are told only if something changed.
func (t *toolset) replace(tools []*mcp.Tool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	current := make(map[string]*mcp.Tool, len(tools))
	for _, tool := range tools {
		if !reflect.DeepEqual(t.tools[tool.Name], tool) {
			if err := t.add(tool); err != nil {
				slog.Warn("a capability cannot be offered over MCP", "problem", err)
				continue
			}
		}
		current[tool.Name] = tool
	}
	for name := range t.tools {
		if current[name] == nil {
			t.server.RemoveTools(name)
		}
	}
	t.tools = current
}

// add turns into an error the panic with which the SDK refuses a schema, since
// a plugin may have written that schema.
func (t *toolset) add(tool *mcp.Tool) (err error) {
	defer func() {
		if refusal := recover(); refusal != nil {
			err = fmt.Errorf("%v", refusal)
		}
	}()
	t.server.AddTool(tool, t.call)
	return nil
}
