package command

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var (
	plainWord = regexp.MustCompile(`^[\pL\pM\pN_.,:/@+=-]+$`)
	// bareName is a plain word that is safe with nobody looking: names joined by
	// slashes, none of which is hidden, climbs, or starts at a root or a host.
	bareName = regexp.MustCompile(`^([\pL\pN_]([\pL\pM\pN_.+-]*[\pL\pM\pN_])?/)*[\pL\pN_+-][\pL\pM\pN_.,:@+=-]*$`)
	// label is all that may come before a value of any text: "--text=", "name=".
	label = regexp.MustCompile(`^(-{0,2}[A-Za-z_][\w.-]*=)?$`)
)

// argument is one element of argv after the program.
type argument struct {
	template.Template
	// takesText is set where a value may be more than a plain word.
	takesText bool
}

func parseArguments(argv, params []string) ([]argument, error) {
	var arguments []argument
	for i := 1; i < len(argv); i++ {
		t, err := template.Parse("argv", argv[i], params)
		if err != nil {
			return nil, err
		}
		if err := validate(t, argv[:i]); err != nil {
			return nil, fmt.Errorf("argv: in %q, %w", argv[i], err)
		}
		arguments = append(arguments, argument{Template: t, takesText: standsAlone(t) && !isReadAgain(argv[:i])})
	}
	return arguments, nil
}

// standsAlone reports whether one value is the whole argument, but for a label.
// Any other text around a value may be a script, whatever the program is.
func standsAlone(t template.Template) bool {
	return len(t.Names(template.Param)) == 1 && t[len(t)-1].Kind == template.Param && label.MatchString(t.Prefix())
}

func validate(t template.Template, before []string) error {
	prefix := t.Prefix()
	switch {
	case t.Has(template.Secret):
		return errors.New("a secret would be visible to every user of the machine; pass it in env")
	case !t.Has(template.Param):
		return nil
	case strings.HasPrefix(prefix, "-") && !strings.ContainsAny(prefix, "= "):
		return errors.New("a value would choose the option; write --option={value}, or make it an argument of its own")
	case choosesProgram(before, prefix):
		return errors.New(`a value would choose the program or its script; name that first, with "--" after any options`)
	}
	return nil
}

// fillArguments leaves out an argument that is only an optional value, if that
// was not given. Where the gap would change what the later arguments mean, the
// argument is empty instead.
func fillArguments(arguments []argument, values template.Values) (argv []string, err error) {
	for i, a := range arguments {
		if a.isOmitted(values) {
			next := slices.IndexFunc(arguments[i+1:], func(later argument) bool { return !later.isOmitted(values) })
			afterOption := i > 0 && arguments[i-1].isOption() && !strings.Contains(arguments[i-1].Prefix(), "=")
			if a.Prefix() == "" && next >= 0 && (afterOption || !arguments[i+1+next].isOption()) {
				argv = append(argv, "")
			}
			continue
		}
		text, err := a.fill(values)
		if err != nil {
			return nil, err
		}
		argv = append(argv, text)
	}
	return argv, nil
}

func (a argument) isOmitted(values template.Values) bool {
	return a.Omitted(values) && standsAlone(a.Template)
}

func (a argument) isOption() bool { return strings.HasPrefix(a.Prefix(), "-") }

func (a argument) fill(values template.Values) (string, error) {
	text, err := a.Fill(template.Input{Values: values}, a.escape)
	if err == nil && !standsAlone(a.Template) { // "{name}.log" is a path too
		err = a.Confine(values, func(int) bool { return true })
	}
	return text, err
}

func (a argument) escape(before string, value template.Value) (string, error) {
	startsWord := before == "" || !plainWord.MatchString(before[len(before)-1:])
	switch {
	case value.Absent:
	case startsWord && strings.HasPrefix(value.Text, "-"):
		return "", adapter.Lacks(card.NeedsParameter, "the value of %q is %q, which the program could take for an option",
			value.Name, card.Clip(value.Text, 80)).Remedy(`Give a value that does not begin with "-".`)
	case !a.takesText && !plainWord.MatchString(value.Text):
		return "", value.Refuse("is not a plain word, and where argv puts it the program could read it as code",
			`Use only letters, digits and _.,:/@+=-, or have argv pass the value as an argument of its own, apart from any script.`)
	}
	return withoutNUL(before, value)
}

// checkUnreviewed refuses a value that is more than a plain word.
func checkUnreviewed(names []string, values template.Values) error {
	for _, name := range names {
		value, err := values.Get(name)
		if err != nil {
			return err
		}
		if !value.Absent && (!bareName.MatchString(value.Text) || adapter.DotSegments(value.Text) > 0) {
			return value.Refuse("is not a plain word, and no review would show it before a program gets it",
				fmt.Sprintf(`Give a name of letters, digits and _.,:@+=- or, in ancient.toml, list the values with enum or add verbatim = [%q].`, name))
		}
	}
	return nil
}

func withoutNUL(_ string, value template.Value) (string, error) {
	if strings.Contains(value.Text, "\x00") {
		return "", value.Refuse("holds a NUL character, which no program can be given", "Remove it.")
	}
	return value.Text, nil
}

// quoteAll writes argv on one line, so that each argument's bounds can be seen.
func quoteAll(argv []string) string {
	quoted := slices.Clone(argv)
	for i, argument := range argv {
		if !plainWord.MatchString(argument) {
			quoted[i] = strconv.Quote(argument)
		}
	}
	return strings.Join(quoted, " ")
}
