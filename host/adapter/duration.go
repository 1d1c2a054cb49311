package adapter

import (
	"fmt"
	"time"
)

// Duration is a positive length of time in a setting, such as "90s" or "15m".
// It is a struct so that a bare number, which has no unit, cannot pass for one.
type Duration struct{ time.Duration }

// UnmarshalText parses a duration.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed <= 0 {
		return fmt.Errorf(`%q is not a length of time such as "90s", "15m" or "48h"`, text)
	}
	d.Duration = parsed
	return nil
}

// Or returns the duration, or standard when the setting was left out.
func (d Duration) Or(standard time.Duration) time.Duration {
	if d.Duration == 0 {
		return standard
	}
	return d.Duration
}
