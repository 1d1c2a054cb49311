package command

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var (
	plainWord = regexp.MustCompile(`^[\pL\pN_.,:/@+=-]+$`)
	// scriptRunner takes a script after scriptOption; rereader hands all of its
	// arguments to a shell; launcher runs its first argument.
	scriptRunner = regexp.MustCompile(`^((ba|da|z|k|a|fi|c|tc)?sh|su|python[0-9.]*|perl|ruby|node)$`)
	scriptOption = regexp.MustCompile(`^(-[a-zA-Z]*[ce][a-z]*|--command|--eval)$`)
	rereader     = regexp.MustCompile(`^(ssh|cmd|powershell|pwsh|.*\.(bat|cmd))$`)
	launcher     = regexp.MustCompile(`^(env|sudo|doas|nohup|nice|setsid|xargs|busybox)$`)
)

// argument is one element of argv after the program.
type argument struct {
	template.Template
	// isCode marks an argument that a shell or an interpreter will read again.
	isCode bool
}

func parseArguments(argv, params []string) ([]argument, error) {
	var arguments []argument
	for i := 1; i < len(argv); i++ {
		t, err := template.Parse("argv", argv[i], params)
		if err != nil {
			return nil, err
		}
		a := argument{Template: t, isCode: isCode(argv[:i])}
		if err := a.validate(argv[:i]); err != nil {
			return nil, fmt.Errorf("argv: in %q, %w", argv[i], err)
		}
		arguments = append(arguments, a)
	}
	return arguments, nil
}

func (a argument) validate(before []string) error {
	prefix := a.Prefix()
	first := programName(before[0])
	launched := len(before) == 1 && (launcher.MatchString(first) || scriptRunner.MatchString(first))
	switch {
	case a.Has(template.Secret):
		return errors.New("a secret would be visible to every user of the machine; pass it in env")
	case !a.Has(template.Param):
		return nil
	case strings.HasPrefix(prefix, "-") && !strings.ContainsAny(prefix, "= "):
		return errors.New("a value would choose the option; write --option={value}, or make it an argument of its own")
	case launched && !strings.Contains(prefix, "="), prefix == "" && isScript(before):
		return errors.New("a value would choose the program; declare a capability for each program")
	}
	return nil
}

func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}

// isScript reports whether the argument after these is an interpreter's script.
// After a script's file, as in "python backup.py -c", options are the script's own.
func isScript(before []string) bool {
	optioned := false
	for _, word := range slices.Backward(before) {
		switch {
		case scriptRunner.MatchString(programName(word)):
			return optioned
		case strings.HasPrefix(word, "-"):
			optioned = optioned || scriptOption.MatchString(word)
		case !optioned || strings.ContainsAny(word, "./"):
			return false
		}
	}
	return false
}

func isCode(before []string) bool {
	return isScript(before) || slices.ContainsFunc(before, func(s string) bool { return rereader.MatchString(programName(s)) })
}

func (a argument) fill(values template.Values) (string, error) {
	text, err := a.Fill(template.Input{Values: values}, a.escape)
	if err == nil && a.Prefix() == "" && strings.HasPrefix(text, "-") {
		return "", adapter.Lacks(card.NeedsParameter, "the value of %q would make the argument %q, which the program could take for an option",
			a.Template[0].Text, card.Clip(text, 80)).Remedy(`Give a value that does not begin with "-".`)
	}
	return text, err
}

func (a argument) escape(before string, value template.Value) (string, error) {
	if a.isCode && (!plainWord.MatchString(value.Text) || value.Text[0] == '-') {
		return "", value.Refuse("is not a plain word, and a shell or an interpreter would read it as code",
			`Use only letters, digits and _.,:/@+=- (no "-" first), or have argv pass the value apart from the script.`)
	}
	return withoutNUL(before, value)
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
