// Package access knows who is calling: tokens, principals, roles and channels.
package access

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// MainChannel is the conversation that clients join unless told otherwise.
const MainChannel = "main"

var (
	validName    = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)
	validChannel = regexp.MustCompile(`^[a-z0-9._:/#@-]{1,64}$`)
)

// Name returns the one spelling of a token's or principal's name.
func Name(name string) (string, error) {
	clean := strings.ToLower(strings.TrimSpace(name))
	if !validName.MatchString(clean) {
		return "", fmt.Errorf("%q is not a name: use up to 64 letters, digits, dots, dashes and underscores", card.Clip(name, 80))
	}
	return clean, nil
}

// Channel returns the one spelling of a channel's name.
func Channel(name string) (string, error) {
	clean := strings.ToLower(strings.TrimSpace(name))
	if clean == "" {
		return MainChannel, nil
	}
	if !validChannel.MatchString(clean) {
		return "", fmt.Errorf("%q is not a channel: use up to 64 letters, digits and . _ - : / # @", card.Clip(name, 80))
	}
	return clean, nil
}

// Caller is a token in a channel.
type Caller struct {
	*Token
	Channel string
}

// Viewer is the caller as cards name it.
func (c Caller) Viewer() card.Viewer {
	return card.Viewer{Principal: c.Principal, Role: c.Role, Channel: c.Channel}
}

// Sees reports whether the holder may know of an action. An observer then sees
// only its state.
func (t *Token) Sees(owner, requester, channel string) bool {
	return owner == t.Owner && (t.Role != card.Agent || requester == t.Principal) && t.MayJoin(channel)
}

// MayJoin reports whether the token is good for a channel.
func (t *Token) MayJoin(channel string) bool {
	return len(t.Channels) == 0 || slices.Contains(t.Channels, channel)
}

// MayUse reports whether the token is good for a capability.
func (t *Token) MayUse(capability string) bool { return card.Covers(t.Capabilities, capability) }
