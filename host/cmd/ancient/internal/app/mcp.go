package app

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/mcpserver"
)

// openMCP readies both directions: the configured servers' tools, and /mcp.
func (a *App) openMCP(routes map[string]http.Handler) {
	a.mcp = mcp.NewManager(func(set adapter.Set) { a.Host.Registry().Publish(rubick.MCP, set) }, slog.Default())
	gateway := mcpserver.New(a.Host.Kernel)
	routes["/mcp"] = gateway
	a.closers = append(a.closers, a.mcp.Close, gateway.Close)
}

func (a *App) configureMCP(setup *Setup) {
	servers := map[string]mcp.Settings{}
	for name, server := range setup.MCP {
		for capability, override := range setup.Registry.Overrides {
			if tool, ok := strings.CutPrefix(capability, name+"."); ok && override.Mode == card.AutoExecute {
				server.Automatic = append(server.Automatic, tool)
			}
		}
		slices.Sort(server.Automatic)
		servers[name] = server
	}
	a.mcp.Configure(servers, setup.mcpObservations, setup.Registry.Secrets)
}
