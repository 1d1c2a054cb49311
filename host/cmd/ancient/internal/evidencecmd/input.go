package evidencecmd

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/evidence"
)

const timeForms = "a date (2027-01-31, in UTC), a time (2027-01-31T18:00:00+01:00), an age (90d, 12h, 30m) or now"

// moment is a flag that holds a time.
type moment time.Time

func (*moment) Type() string   { return "TIME" }
func (*moment) String() string { return "" }

func (m *moment) Set(text string) error {
	at, err := parseTime(text, time.Now())
	*m = moment(at)
	return err
}

func parseTime(text string, now time.Time) (time.Time, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "now" {
		return now, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, strings.ToUpper(text)); err == nil && at.Year() > 1 {
			return at, nil
		}
	}
	if digits, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(digits, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age > 0 {
		return now.Add(-age), nil
	}
	return time.Time{}, errors.New("give " + timeForms)
}

func rangeFlags(cmd *cobra.Command, scope *evidence.Scope) {
	cmd.Flags().Var((*moment)(&scope.From), "from", "the start of a range: "+timeForms)
	cmd.Flags().Var((*moment)(&scope.To), "to", "the end of the range, which is not in it")
}

// actionID returns an action's id as it is stored, or "" if text is none.
func actionID(text string) string {
	if id := strings.ToLower(strings.TrimSpace(text)); action.ValidID(action.Prefix, id) {
		return id
	}
	return ""
}

// withAction returns the scope that the flags and the arguments name together.
func withAction(scope evidence.Scope, args []string) (evidence.Scope, error) {
	if len(args) == 0 {
		return scope, nil
	}
	if scope != (evidence.Scope{}) {
		return scope, errors.New("name an action or a range, not both")
	}
	if scope.Action = actionID(args[0]); scope.Action == "" {
		return scope, fmt.Errorf("%q is not an action's id, which is act_ and hex digits", args[0])
	}
	return scope, nil
}

// readText returns what a file holds, however an editor saved it, or nothing if no file is named.
func readText(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	text, err := os.ReadFile(path)
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if err == nil && len(text) == 0 {
		err = fmt.Errorf("%s is empty", path)
	}
	return string(text), err
}
