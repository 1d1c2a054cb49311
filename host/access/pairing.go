package access

import (
	"cmp"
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
	// holder is the id of the principal's stand-in token: revoking them ends the offer.
	holder string
	// name, if set, is what the operator calls the device.
	name    string
	expires time.Time
}

// Offer returns a code of 80 random bits for a principal's next device. That
// gets the given name or, without one, a name from its kind and the time.
func (p *Pairing) Offer(principal, name string, life time.Duration) (string, error) {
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
	p.offers[digest(strings.ToLower(code))] = offer{holder.Principal, holder.ID, name, now.Add(life)}
	return code[:4] + "-" + code[4:8] + "-" + code[8:12] + "-" + code[12:], nil
}

// Redeem spends a code, however it is spaced or capitalised, and returns the device's token.
func (p *Pairing) Redeem(code, device string) (string, error) {
	key := digest(notInName.ReplaceAllString(strings.ToLower(code), ""))
	p.mu.Lock()
	offer, ok := p.offers[key]
	delete(p.offers, key)
	p.mu.Unlock()
	if !ok || p.Tokens.now().After(offer.expires) || !p.Tokens.Live(offer.holder) {
		return "", ErrPairing
	}
	base := nameFrom(offer.name)
	if base == "" {
		base = cmp.Or(nameFrom(device), "device") + strings.ToLower(p.Tokens.now().Format("-Jan02-1504"))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	name, live := base, p.Tokens.live.Load()
	for n := 2; live.byName[name] != nil || live.principals[name] != nil; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return p.Tokens.Issue(Request{Name: name, For: offer.principal})
}

func nameFrom(words string) string {
	name := notInName.ReplaceAllString(strings.ToLower(words), "-")
	return strings.Trim(name[:min(len(name), 40)], "-")
}
