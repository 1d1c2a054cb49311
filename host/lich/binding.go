package lich

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/ancientos/ancient/host/action"
)

// A binding is a review's id and a MAC, in 40 characters that have one reading.
const (
	idSize      = 6
	bindingSize = 30
)

var bindingEncoding = base64.RawURLEncoding

// Bindings makes the opaque values that Approve and Decline controls carry. A
// binding identifies a decision; it is no credential, and who sends it is checked too.
type Bindings struct{ Key []byte }

// For returns the binding of one decision on one review.
func (b *Bindings) For(a *action.Action, r *action.Review, decision Decision) string {
	message := binary.AppendVarint(make([]byte, 0, 256), int64(r.Expires))
	for _, field := range [...]string{
		r.ID, string(r.Kind), string(decision), a.ID, a.Plan.Requester, a.Plan.Channel, a.Plan.Capability,
		r.Objective, r.PlanHash, r.BindingID,
	} {
		message = append(binary.AppendUvarint(message, uint64(len(field))), field...)
	}
	mac := hmac.New(sha256.New, b.Key)
	mac.Write(message)
	id, _ := hex.DecodeString(strings.TrimPrefix(r.ID, action.ReviewPrefix)) // we made it
	return bindingEncoding.EncodeToString(mac.Sum(id)[:bindingSize])
}

func (b *Bindings) decision(a *action.Action, r *action.Review, binding string) (Decision, error) {
	for _, decision := range [...]Decision{Approve, Decline} {
		if hmac.Equal([]byte(binding), []byte(b.For(a, r, decision))) {
			return decision, nil
		}
	}
	return "", action.Refuse(action.BindingMismatch, "This control was not issued for review %s.", r.ID)
}

func reviewOf(binding string) (string, error) {
	raw, err := bindingEncoding.DecodeString(binding)
	if err != nil || len(raw) != bindingSize {
		return "", action.Refuse(action.Malformed,
			"That is not a binding. Send a review card's approve_binding or decline_binding, or type: Approve Lich review lich_<id>")
	}
	return action.ReviewPrefix + hex.EncodeToString(raw[:idSize]), nil
}
