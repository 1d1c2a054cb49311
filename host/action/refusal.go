package action

import (
	"fmt"
)

// Code says why a decision or an execute lacked authority.
type Code string

// The codes.
const (
	Unknown           Code = "unknown"
	Malformed         Code = "malformed"
	Expired           Code = "expired"
	Stale             Code = "stale"
	Decided           Code = "decided"
	Unauthorized      Code = "unauthorized"
	WrongActor        Code = "wrong_actor"
	WrongChannel      Code = "wrong_channel"
	ObjectiveMismatch Code = "objective_mismatch"
	PlanHashMismatch  Code = "plan_hash_mismatch"
	LifecycleMismatch Code = "lifecycle_mismatch"
	BindingMismatch   Code = "binding_mismatch"
	NotApproved       Code = "not_approved"
	Revoked           Code = "revoked"
)

// Refusal is a want of authority. Nothing was decided and nothing ran.
type Refusal struct {
	Code   Code
	Reason string
}

// Refuse returns a *Refusal.
func Refuse(code Code, format string, args ...any) error {
	return &Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return r.Reason }
