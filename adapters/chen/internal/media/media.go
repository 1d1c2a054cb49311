// Package media asks Plex or Jellyfin to scan a folder, and sees what it lists.
package media

import (
	"context"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
)

// Server is a media server. Paths are as the server sees them.
type Server interface {
	// Probe checks the address, the key, and that the server watches the library.
	Probe(ctx context.Context) error
	// Scan asks for a folder to be scanned. Success proves nothing.
	Scan(ctx context.Context, folder string) error
	// Files returns paths among which the episode's will be, once it is listed.
	// folder is the show's own.
	Files(ctx context.Context, episode release.Episode, folder string) ([]string, error)
}
