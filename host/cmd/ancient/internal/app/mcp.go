package app

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/mcpserver"
)

// openMCP readies both directions: the configured servers' tools, and /mcp.
func (a *App) openMCP(routes map[string]http.Handler) {
	var gateway *mcpserver.Server
	a.mcp = mcp.NewManager(func(set adapter.Set) {
		a.Host.Registry().Publish(rubick.MCP, set)
		gateway.Refresh()
	}, slog.Default())
	gateway = mcpserver.New(a.Host.Kernel, a.mcp)
	// A result is passed on by its tool's kind, so at start-up every request waits for the servers.
	starting, started := context.WithTimeout(a.ctx, mcpserver.StartPatience)
	routes["/mcp"] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-a.mcp.Loaded():
		case <-starting.Done():
		}
		gateway.ServeHTTP(w, r)
	})
	a.closers = append(a.closers, started, a.mcp.Close, gateway.Close)
}

func (a *App) configureMCP(setup *Setup) {
	servers := map[string]mcp.Settings{}
	for name, server := range setup.MCP {
		server.Vault, server.Policy.Files = Vault(a.home, name), setup.files
		for capability, override := range setup.Registry.Overrides {
			tool, ok := strings.CutPrefix(capability, strings.ToLower(name)+".")
			if ok && override.Mode == card.AutoExecute {
				server.Policy.Automatic = append(server.Policy.Automatic, tool)
			}
			if ok && override.ReadOnly != nil && *override.ReadOnly {
				server.Policy.ReadOnly = append(server.Policy.ReadOnly, tool)
			}
		}
		servers[name] = server
	}
	a.mcp.Configure(servers, setup.mcpObservations, setup.Registry.Secrets)
}
