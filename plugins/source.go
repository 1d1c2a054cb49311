// Package plugins carries the guest package's source, so that a new plugin can
// be given a copy and build with no network.
package plugins

import "embed"

// Guest holds the folder guest, without its tests.
//
//go:embed guest/plugin.go guest/handle.go guest/access.go guest/json.go guest/encode.go guest/abi_wasip1.go guest/abi_other.go
var Guest embed.FS
