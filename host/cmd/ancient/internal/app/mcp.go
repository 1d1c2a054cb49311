package app

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/mcpserver"
)

// toolsPatience is how long after start-up /mcp holds requests back for the
// configured servers, since many clients list their tools only once.
const toolsPatience = 10 * time.Second

// openMCP readies both directions: the configured servers' tools, and /mcp.
func (a *App) openMCP(routes map[string]http.Handler) {
	var gateway *mcpserver.Server
	a.mcp = mcp.NewManager(func(set adapter.Set) {
		a.Host.Registry().Publish(rubick.MCP, set)
		gateway.Refresh()
	}, slog.Default())
	gateway = mcpserver.New(a.Host.Kernel, a.mcp)
	starting, started := context.WithTimeout(a.ctx, toolsPatience)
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
		for capability, override := range setup.Registry.Overrides {
			if tool, ok := strings.CutPrefix(capability, strings.ToLower(name)+"."); ok && override.Mode == card.AutoExecute {
				server.Automatic = append(server.Automatic, tool)
			}
		}
		server.Vault = Vault(a.home, name)
		servers[name] = server
	}
	a.mcp.Configure(servers, setup.mcpObservations, setup.Registry.Secrets)
}
