package access

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// FirstOperator is the principal, and the token, that a new home has.
const FirstOperator = "operator"

const subjectPrefix = "token/"

// Token is a credential. Only the digest of its secret is kept.
type Token struct {
	// ID is never used again, unlike Name.
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Digest    string    `json:"digest,omitempty"`
	Principal string    `json:"principal"`
	Role      card.Role `json:"role"`
	// Owner is the operator that the principal belongs to, or is.
	Owner string `json:"owner"`
	// Capabilities and Channels limit the token unless they are empty.
	Capabilities []string  `json:"capabilities,omitempty"`
	Channels     []string  `json:"channels,omitempty"`
	Created      time.Time `json:"created"`
	// Generation tells a principal from an earlier, revoked one of the same name.
	Generation string `json:"generation,omitempty"`
	// LastUsed is set only by List and OwnedBy. It is zero if no use is known.
	LastUsed time.Time `json:"last_used,omitzero"`
}

// Request asks for a token. For adds a device to a principal; otherwise the
// token's name becomes a new principal, of Role, who belongs to Owner.
type Request struct {
	Name         string    `json:"name"`
	Role         card.Role `json:"role,omitempty"`
	For          string    `json:"for,omitempty"`
	Owner        string    `json:"owner,omitempty"`
	Capabilities []string  `json:"capabilities"`
	Channels     []string  `json:"channels"`
}

// Tokens are the live credentials. Each change is evidence and applies at once.
type Tokens struct {
	settings *zeus.Settings
	now      func() time.Time
	changing sync.Mutex
	live     atomic.Pointer[index]
	usage    usage
}

type index struct {
	byName, byDigest, byID map[string]*Token
	// principals holds, for each, a token that stands for all of theirs.
	principals map[string]*Token
}

// Open reads the tokens.
func Open(settings *zeus.Settings, now func() time.Time) (*Tokens, error) {
	t := &Tokens{settings: settings, now: now}
	return t, t.load()
}

func (t *Tokens) load() error {
	next := &index{map[string]*Token{}, map[string]*Token{}, map[string]*Token{}, map[string]*Token{}}
	for _, value := range t.settings.All(subjectPrefix) {
		if len(value) == 0 { // revoked
			continue
		}
		token := new(Token)
		if err := json.Unmarshal(value, token); err != nil {
			return fmt.Errorf("read a token: %w", err)
		}
		next.byName[token.Name], next.byDigest[token.Digest], next.byID[token.ID] = token, token, token
		if first := next.principals[token.Principal]; first == nil || token.Created.Before(first.Created) {
			whole := *token
			whole.ID, whole.Name, whole.Digest = "principal:"+token.Principal+token.Generation, token.Principal, ""
			next.principals[token.Principal], next.byID[whole.ID] = &whole, &whole
		}
	}
	t.live.Store(next)
	return nil
}

// Authenticate returns the token whose secret this is, or nil.
func (t *Tokens) Authenticate(secret string) *Token {
	live := t.live.Load()
	return live.owned(live.byDigest[digest(strings.TrimSpace(secret))])
}

// Principal returns a token that stands for a principal, with the limits of
// their oldest one, for as long as they have any. It returns nil otherwise.
func (t *Tokens) Principal(name string) *Token {
	live := t.live.Load()
	return live.owned(live.principals[strings.ToLower(name)])
}

// Live reports whether the token with this id is still good.
func (t *Tokens) Live(id string) bool {
	live := t.live.Load()
	return live.owned(live.byID[id]) != nil
}

// owned hides a token whose operator is gone, since nobody answers for it.
func (i *index) owned(token *Token) *Token {
	if token == nil || i.principals[token.Owner] == nil || i.principals[token.Owner].Role != card.Operator {
		return nil
	}
	return token
}

// List returns the tokens by name, without their digests.
func (t *Tokens) List() (tokens []Token) {
	live := t.live.Load().byName
	for _, name := range slices.Sorted(maps.Keys(live)) {
		token := *live[name]
		token.Digest, token.LastUsed = "", t.usage.last(token.ID)
		tokens = append(tokens, token)
	}
	return tokens
}

// NewSecret returns a secret for Adopt.
func NewSecret() string { return "anc_" + strings.ToLower(rand.Text()+rand.Text()[:14]) }

// Issue makes a token and returns its secret, which cannot be read again.
func (t *Tokens) Issue(request Request) (secret string, err error) {
	secret = NewSecret()
	return secret, t.Adopt(request, secret, false)
}

// Adopt makes a token with a given secret, in place of one of the same name if replace is set.
func (t *Tokens) Adopt(request Request, secret string, replace bool) error {
	t.changing.Lock()
	defer t.changing.Unlock()
	token, err := t.live.Load().resolve(request, replace)
	if err != nil {
		return err
	}
	token.ID, token.Digest, token.Created = token.Name+"#"+strings.ToLower(rand.Text()[:8]), digest(secret), t.now().UTC()
	token.Generation = strings.TrimPrefix(token.ID, token.Name)
	if principal := t.live.Load().principals[token.Principal]; principal != nil {
		token.Generation = principal.Generation
	}
	value, err := json.Marshal(token)
	if err != nil {
		return err
	}
	summary := fmt.Sprintf("An %s's token named %q was issued", token.Role, token.Name)
	if token.Principal != token.Name {
		summary += " for a device of " + token.Principal
	}
	return t.put(token.Name, summary, value)
}

func (i *index) resolve(r Request, replace bool) (token *Token, err error) {
	token = &Token{Role: card.Role(strings.ToLower(string(r.Role))), Capabilities: r.Capabilities}
	if token.Name, err = Name(r.Name); err != nil {
		return nil, err
	}
	if !replace && (i.byName[token.Name] != nil || i.principals[token.Name] != nil) {
		return nil, fmt.Errorf("the name %q is taken: choose another, or revoke it first", token.Name)
	}
	// An unset shell variable must not turn a limited token into an unlimited one.
	for _, limit := range [][]string{r.Capabilities, r.Channels} {
		if limit != nil && (len(limit) == 0 || slices.ContainsFunc(limit, func(name string) bool { return strings.TrimSpace(name) == "" })) {
			return nil, errors.New("a limit to capabilities or channels is empty: name them, or leave the option out")
		}
	}
	for _, name := range r.Channels {
		channel, err := Channel(name)
		if err != nil {
			return nil, err
		}
		token.Channels = append(token.Channels, channel)
	}
	if r.For != "" {
		return token, i.addDevice(token, strings.ToLower(r.For))
	}
	token.Principal, token.Owner = token.Name, token.Name
	switch token.Role {
	case card.Operator:
		return token, nil
	case card.Agent, card.Observer:
		token.Owner = strings.ToLower(cmp.Or(r.Owner, FirstOperator))
		if owner := i.principals[token.Owner]; owner == nil || owner.Role != card.Operator {
			return nil, fmt.Errorf("there is no operator %q for %s to belong to", token.Owner, token.Name)
		}
		return token, nil
	}
	return nil, errors.New("give the token a role: operator, agent or observer")
}

// addDevice gives token its principal's role, and their limits unless it has its own.
func (i *index) addDevice(token *Token, name string) error {
	principal := i.principals[name]
	if principal == nil {
		return fmt.Errorf("there is no principal %q: `ancient token list` shows them", name)
	}
	if token.Role != "" && token.Role != principal.Role {
		return fmt.Errorf("%s has the role %s, so a device of theirs cannot have the role %s", name, principal.Role, token.Role)
	}
	token.Principal, token.Role, token.Owner = name, principal.Role, principal.Owner
	if token.Capabilities == nil {
		token.Capabilities = principal.Capabilities
	}
	if token.Channels == nil {
		token.Channels = principal.Channels
	}
	return nil
}

// OwnedBy lists the tokens that an operator may see and revoke: their own
// devices', agents' and observers'. A limited token has a say only over itself.
func (t *Tokens) OwnedBy(operator *Token) []Token {
	limited := len(operator.Capabilities)+len(operator.Channels) > 0
	return slices.DeleteFunc(t.List(), func(token Token) bool {
		return operator.Role != card.Operator || token.Owner != operator.Principal || limited && token.ID != operator.ID
	})
}

// Revoke ends the token of this name or, for a principal, all of theirs and
// their agents'. It returns the names of those that it ended.
func (t *Tokens) Revoke(name string) (revoked []string, err error) {
	t.changing.Lock()
	defer t.changing.Unlock()
	name = strings.ToLower(strings.TrimSpace(name))
	for _, token := range t.List() {
		// The first operator is only given a new token, so their agents stay.
		if token.Name == name || token.Principal == name || token.Owner == name && name != FirstOperator {
			if err := t.put(token.Name, fmt.Sprintf("The token %q was revoked", token.Name), nil); err != nil {
				return revoked, err
			}
			revoked = append(revoked, token.Name)
		}
	}
	if revoked == nil {
		return nil, fmt.Errorf("there is no token or principal %q: `ancient token list` shows them", name)
	}
	return revoked, nil
}

func (t *Tokens) put(name, summary string, value []byte) error {
	if err := t.settings.Put(subjectPrefix+name, string(zeus.KindToken), summary, value); err != nil {
		return err
	}
	return t.load()
}

func digest(secret string) string { return action.Hash([]byte(secret)) }
