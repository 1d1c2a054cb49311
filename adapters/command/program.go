package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

type program struct {
	name      string
	arguments []argument
	dir       string
	env       []variable
	secrets   *adapter.Secrets
	exitCodes []int
	// plainOnly names the parameters whose values must be plain words.
	plainOnly []string
	defaults  map[string]string
	offLimits func(path string) bool
}

func newProgram(s Settings, params []string, secrets *adapter.Secrets) (*program, error) {
	if len(s.Argv) == 0 || s.Argv[0] == "" {
		return nil, errors.New(`argv: name the program and its arguments, such as ["systemctl", "--user", "restart", "{unit}"]`)
	}
	p := &program{secrets: secrets, exitCodes: s.ExitCodes, defaults: s.Defaults, offLimits: s.OffLimits}
	if len(p.exitCodes) == 0 {
		p.exitCodes = []int{0}
	}
	var err error
	if p.name, err = fixed("argv", "the program", s.Argv[0], params); err != nil {
		return nil, err
	}
	if p.dir, err = workingFolder(s.Dir, params); err != nil {
		return nil, err
	}
	if p.arguments, err = parseArguments(s.Argv, params); err != nil {
		return nil, err
	}
	if p.env, err = parseEnvironment(s.Env, params); err == nil && s.Unreviewed {
		p.plainOnly = slices.DeleteFunc(p.parameters(), func(name string) bool { return slices.Contains(s.FreeText, name) })
	}
	return p, err
}

// templates are all that can carry a value to the program.
func (p *program) templates() (all []template.Template) {
	for _, a := range p.arguments {
		all = append(all, a.Template)
	}
	for _, v := range p.env {
		all = append(all, v.value)
	}
	return all
}

// parameters names those that reach the program.
func (p *program) parameters() (names []string) {
	for _, t := range p.templates() {
		names = append(names, t.Names(template.Param)...)
	}
	return names
}

func fixed(setting, what, text string, params []string) (string, error) {
	t, err := template.Parse(setting, text, params)
	if err == nil && (t.Has(template.Param) || t.Has(template.Secret)) {
		err = fmt.Errorf("%s: %s cannot hold a placeholder", setting, what)
	}
	return t.Prefix(), err
}

func workingFolder(dir string, params []string) (string, error) {
	if dir != "" {
		dir, err := fixed("dir", "the folder", dir, params)
		if err != nil {
			return "", err
		}
		return filepath.Abs(dir)
	}
	// A service account often has no home.
	if home, err := os.UserHomeDir(); err == nil && isFolder(home) {
		return home, nil
	}
	return string(filepath.Separator), nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// find returns the program's path, as it is now.
func (p *program) find() (string, error) {
	if !isFolder(p.dir) {
		return "", adapter.Lacks(card.NeedsProvider, "the working folder %s does not exist", p.dir).
			Remedy("Create it, or correct dir in ancient.toml.")
	}
	name := p.name
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(p.dir, name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", adapter.Lacks(card.NeedsProvider, "the program %q cannot be run: %v", p.name, errors.Unwrap(err)).
			Remedy("Install it, or give its full path as the first element of argv in ancient.toml.")
	}
	return path, nil
}

func (p *program) Ready() error {
	for _, v := range p.env {
		if err := call.HasSecrets(p.secrets, v.value.Names(template.Secret)); err != nil {
			return err
		}
	}
	_, err := p.find()
	return err
}

func (p *program) command(ctx context.Context, in template.Input) (*exec.Cmd, error) {
	chosen := slices.DeleteFunc(slices.Clone(p.plainOnly), func(name string) bool {
		value, err := in.Values.Get(name)
		fallback, has := p.defaults[name]
		return err == nil && has && value.Text == fallback
	})
	if err := checkUnreviewed(chosen, in.Values); err != nil {
		return nil, err
	}
	if err := p.checkReach(chosen, in.Values); err != nil {
		return nil, err
	}
	arguments, err := fillArguments(p.arguments, in.Values)
	if err != nil {
		return nil, err
	}
	env, err := fillEnvironment(p.env, in)
	if err != nil {
		return nil, err
	}
	path, err := p.find()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path)
	cmd.Args, cmd.Dir, cmd.Env = append([]string{p.name}, arguments...), p.dir, env
	killTreeOnCancel(cmd)
	return cmd, nil
}

func (p *program) Describe(values template.Values) (adapter.Step, error) {
	cmd, err := p.command(context.Background(), template.Input{Values: values, ForReview: true})
	if err != nil {
		return adapter.Step{}, err
	}
	line := quoteAll(cmd.Args)
	return adapter.Step{
		Summary: "Run " + card.Clip(line, 200),
		Facts:   []adapter.Fact{{Subject: "command", Value: line}, {Subject: "program " + p.name, Value: cmd.Path}},
		Targets: []string{"command " + card.Clip(line, 200)},
	}, nil
}

func (p *program) Call(ctx context.Context, values template.Values) (string, error) {
	cmd, err := p.command(ctx, template.Input{Values: values, Secrets: p.secrets})
	if err != nil {
		return "", err
	}
	running, err := start(ctx, cmd)
	if err != nil {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		return "", adapter.Lacks(card.NeedsProvider, "the program %q could not be started: %v", p.name, err).
			Remedy("Check that it runs on this machine with these arguments; a script needs a #! line.")
	}
	output, err := running.wait()
	text := output.Text(p.secrets)
	state := cmd.ProcessState
	exited := state != nil && state.Exited()
	switch {
	case ctx.Err() != nil && (state == nil || !state.Success()): // on Windows a killed program exits with 1
		return text, fmt.Errorf("%s was stopped (%w), so %w%s", p.name, context.Cause(ctx), adapter.ErrUnknown, call.Ending(text))
	case !exited:
		return text, fmt.Errorf("%s did not finish (%w), so %w%s", p.name, err, adapter.ErrUnknown, call.Ending(text))
	case slices.Contains(p.exitCodes, state.ExitCode()):
		return text, nil
	}
	return text, call.Failure(fmt.Sprintf("%s ended with %v%s", p.name, state, call.Ending(text)))
}
