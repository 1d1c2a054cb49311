package app

import (
	"os"
	"path/filepath"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/home"
)

// Vault returns where a home keeps the OAuth tokens of an MCP server.
func Vault(h home.Home, server string) mcp.Vault {
	return vaultFile(VaultFile(h, server))
}

// VaultFile is the path of that vault.
func VaultFile(h home.Home, server string) string {
	return filepath.Join(h.Dir, "oauth", server+".json")
}

type vaultFile string

func (path vaultFile) Load() []byte {
	grant, _ := os.ReadFile(string(path)) // without it, the server asks for a sign-in
	return grant
}

func (path vaultFile) Save(grant []byte) error {
	if err := os.MkdirAll(filepath.Dir(string(path)), 0o700); err != nil {
		return err
	}
	return home.WriteFile(string(path), grant)
}
