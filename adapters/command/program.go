package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// outputGrace is how long a child that outlives the program may hold its output.
const outputGrace = time.Second

type program struct {
	name      string
	arguments []argument
	dir       string
	env       []variable
	secrets   *adapter.Secrets
}

func newProgram(s Settings, params []string, secrets *adapter.Secrets) (*program, error) {
	if len(s.Argv) == 0 || s.Argv[0] == "" {
		return nil, errors.New(`argv: name the program and its arguments, such as ["systemctl", "--user", "restart", "{unit}"]`)
	}
	p := &program{secrets: secrets}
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
	p.env, err = parseEnvironment(s.Env, params)
	return p, err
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
	argv := []string{p.name}
	for _, a := range p.arguments {
		text, err := a.fill(in.Values)
		if err != nil {
			return nil, err
		}
		argv = append(argv, text)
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
	cmd.Args, cmd.Dir, cmd.Env, cmd.WaitDelay = argv, p.dir, env, outputGrace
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
	var output call.Output
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		return "", adapter.Lacks(card.NeedsProvider, "the program %q could not be started: %v", p.name, err).
			Remedy("Check that it runs on this machine with these arguments; a script needs a #! line.")
	}
	err = cmd.Wait()
	text := output.Text(p.secrets)
	switch state := cmd.ProcessState; {
	case state != nil && state.Success():
		return text, nil
	case ctx.Err() != nil:
		return text, fmt.Errorf("%s was stopped (%w), so %w", p.name, context.Cause(ctx), adapter.ErrUnknown)
	case state == nil || !state.Exited():
		return text, fmt.Errorf("%s did not finish (%w), so %w", p.name, err, adapter.ErrUnknown)
	}
	return text, call.Failure(fmt.Sprintf("%s ended with %v%s", p.name, cmd.ProcessState, call.Excerpt(text)))
}
