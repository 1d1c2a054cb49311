package mcpserver

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// maxName is the longest name of a tool that every client takes.
const maxName = 64

// toolNames returns a tool's name for each capability: its own, with underscores
// for dots unless dots is set. Where that is too long or could stand for two
// things, it ends in a hash of the capability's name, so that it does not depend
// on the order of the list.
func toolNames(capabilities []string, dots bool) map[string]string {
	plain := func(capability string) string {
		if dots {
			return capability
		}
		return strings.ReplaceAll(capability, ".", "_")
	}
	uses := map[string]int{}
	for _, capability := range capabilities {
		uses[plain(capability)]++
	}
	names := make(map[string]string, len(capabilities))
	for _, capability := range capabilities {
		name := plain(capability)
		if _, own := ownTools[name]; own || len(name) > maxName && !dots || uses[name] > 1 && name != capability {
			for sum := sha256.Sum256([]byte(capability)); uses[name] > 0; sum = sha256.Sum256(sum[:]) {
				name = name[:min(len(name), maxName-7)] + "_" + hex.EncodeToString(sum[:3])
			}
			uses[name]++
		}
		names[capability] = name
	}
	return names
}
