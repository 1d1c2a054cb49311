package adapter

import (
	"errors"
	"fmt"
	"time"

	"github.com/ancientos/ancient/wasm/card"
)

// ErrUnknown marks a call that was sent and whose effect cannot be told, such
// as a request that timed out.
var ErrUnknown = errors.New("the outcome is unknown")

// ErrDrift is returned by Run when, at the last moment, it finds that a fact no
// longer holds and does nothing. Meepo then rechecks.
var ErrDrift = errors.New("the target changed after the recheck")

// Unavailable says what an execution path lacks. It is never a denial.
type Unavailable struct {
	Requirement card.Requirement `json:"requirement"`
	Missing     string           `json:"missing"`
	Remediation string           `json:"remediation"`
}

// Lacks starts an Unavailable; Remedy completes it.
func Lacks(requirement card.Requirement, format string, args ...any) *Unavailable {
	return &Unavailable{Requirement: requirement, Missing: fmt.Sprintf(format, args...)}
}

// Remedy says how to supply what is missing.
func (u *Unavailable) Remedy(format string, args ...any) *Unavailable {
	u.Remediation = fmt.Sprintf(format, args...)
	return u
}

func (u *Unavailable) Error() string { return u.Missing + ". " + u.Remediation }

// Card returns the card that explains u.
func (u *Unavailable) Card() *card.Unavailable {
	return card.NewUnavailable(u.Requirement, u.Missing, u.Remediation)
}

// AsUnavailable returns err's Unavailable, or else blames the adapter.
func AsUnavailable(err error) *Unavailable {
	if u, ok := errors.AsType[*Unavailable](err); ok {
		return u
	}
	return Lacks(card.NeedsAdapter, "%v", err).Remedy("Correct the cause and request the action again.")
}

// Wait asks Meepo to try again later, within the step's deadline: a service is
// briefly down, or a condition has yet to be met.
type Wait struct {
	Reason string
	After  time.Duration
}

func (w *Wait) Error() string { return w.Reason }
