package boot

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/ledger"
)

// Tokens lists the live tokens.
func (h *Host) Tokens() []access.Token { return h.tokens.List() }

// IssueToken makes a token and returns its secret.
func (h *Host) IssueToken(request access.Request) (string, error) { return h.tokens.Issue(request) }

// OfferPairing returns a single-use code for a principal's next device.
func (h *Host) OfferPairing(principal, device string, life time.Duration) (string, error) {
	return h.pairing.Offer(principal, device, life)
}

// RevokeToken ends a token, or all of a principal's, closes their sessions and
// voids what they requested or approved. The first operator gets a new token.
func (h *Host) RevokeToken(name string) (revoked []string, err error) {
	err = h.disk.withReserve(func() (err error) {
		revoked, err = h.revoke(name)
		return err
	})
	return revoked, err
}

func (h *Host) revoke(name string) (revoked []string, err error) {
	revoked, err = h.tokens.Revoke(name)
	if revoked == nil {
		return nil, err
	}
	err = errors.Join(err, h.EnsureOperator())
	for _, visit := range h.roster.All() {
		if !h.tokens.Live(visit.Caller.ID) {
			visit.End(kernel.ErrRevoked)
		}
	}
	return revoked, errors.Join(err, h.voidRevoked())
}

// LoadTokenUsage reads when each token was last used.
func (h *Host) LoadTokenUsage() { h.tokens.LoadUsage(h.usagePath()) }

// SaveTokenUsage keeps that for the next start.
func (h *Host) SaveTokenUsage() error { return h.tokens.SaveUsage(h.usagePath()) }

func (h *Host) usagePath() string { return filepath.Join(h.options.Home.Cache(), "token-usage.json") }

// voidRevoked ends the open actions of revoked tokens, along with any that have expired.
func (h *Host) voidRevoked() error { return h.meepo.ExpireAll(func(*ledger.Row) bool { return true }) }

// EnsureOperator makes operator.token a live token of the first operator.
func (h *Host) EnsureOperator() error {
	path := h.options.Home.OperatorToken()
	if secret, err := os.ReadFile(path); err == nil && h.tokens.Authenticate(string(secret)) != nil {
		return nil
	}
	secret := access.NewSecret()
	if err := h.tokens.Adopt(access.Request{Name: access.FirstOperator, Role: "operator"}, secret, true); err != nil {
		return err
	}
	return home.WriteFile(path, []byte(secret+"\n"))
}
