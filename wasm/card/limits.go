package card

import (
	"slices"
	"strings"
)

// Covers reports whether a token with these limits may use a capability. No limits
// cover all, and one that ends in * covers every name that begins with the rest.
func Covers(limits []string, capability string) bool {
	return len(limits) == 0 || slices.ContainsFunc(limits, func(limit string) bool {
		prefix, wild := strings.CutSuffix(limit, "*")
		return limit == capability || wild && strings.HasPrefix(capability, prefix)
	})
}
