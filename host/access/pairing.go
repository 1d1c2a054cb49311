package access

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"
	"time"
)

// ErrPairing means that a code is not, or is no longer, good.
var ErrPairing = errors.New("this code is wrong, used or expired: run `ancient pair` for a new one")

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Pairing holds short-lived, single-use codes, each of which gives a device a
// token of its own. They are not stored, so a restart ends them.
type Pairing struct {
	Tokens *Tokens

	mu     sync.Mutex
	offers map[string]offer // by the code's digest
}

type offer struct {
	principal string
	// token is the principal's oldest when the offer was made: revoking them ends it.
	since   time.Time
	expires time.Time
}

// Offer returns a code of 80 random bits for a principal's next device.
func (p *Pairing) Offer(principal string, life time.Duration) (string, error) {
	holder := p.Tokens.Principal(principal)
	if holder == nil {
		return "", fmt.Errorf("there is no principal %q: `ancient token list` shows them", principal)
	}
	code, now := rand.Text()[:16], p.Tokens.now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.offers == nil {
		p.offers = map[string]offer{}
	}
	maps.DeleteFunc(p.offers, func(_ string, o offer) bool { return now.After(o.expires) })
	p.offers[digest(strings.ToLower(code))] = offer{holder.Principal, holder.Created, now.Add(life)}
	return code[:4] + "-" + code[4:8] + "-" + code[8:12] + "-" + code[12:], nil
}

// Redeem spends a code, however it is spaced or capitalised, and returns the device's token.
func (p *Pairing) Redeem(code, device string) (string, error) {
	key := digest(notInName.ReplaceAllString(strings.ToLower(code), ""))
	p.mu.Lock()
	offer, ok := p.offers[key]
	delete(p.offers, key)
	p.mu.Unlock()
	holder := p.Tokens.Principal(offer.principal)
	if !ok || p.Tokens.now().After(offer.expires) || holder == nil || !holder.Created.Equal(offer.since) {
		return "", ErrPairing
	}
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(device), "-"), "-")
	if name == "" {
		name = "device"
	}
	return p.Tokens.Issue(Request{Name: name[:min(len(name), 40)] + "-" + rand.Text()[:4], For: offer.principal})
}
