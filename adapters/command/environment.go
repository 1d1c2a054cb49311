package command

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/ancientos/ancient/adapters/internal/template"
)

// inherited is all that a program gets of the host's environment, which holds
// secrets. `systemctl --user` needs the runtime folder and the bus.
var inherited = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
	"SystemRoot", "PATHEXT", "USERPROFILE", "TEMP", "TMP",
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	loadsCode    = regexp.MustCompile(`(?i)^(PATH|(BASH_)?ENV|SHELL|(DY)?LD_.*|PYTHONPATH|NODE_OPTIONS|PERL5(LIB|OPT))$`)
)

type variable struct {
	name  string
	value template.Template
}

func parseEnvironment(env map[string]string, params []string) ([]variable, error) {
	var variables []variable
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !variableName.MatchString(name) {
			return nil, fmt.Errorf("env: %q is not the name of a variable", name)
		}
		value, err := template.Parse("env."+name, env[name], params)
		if err != nil {
			return nil, err
		}
		if value.Has(template.Param) && loadsCode.MatchString(name) {
			return nil, fmt.Errorf("env.%s: it decides which code runs, so it cannot take a parameter", name)
		}
		variables = append(variables, variable{name, value})
	}
	return variables, nil
}

func fillEnvironment(variables []variable, in template.Input) ([]string, error) {
	env := make([]string, 0, len(inherited)+len(variables)) // never nil, which would inherit everything
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for _, v := range variables {
		if v.value.Omitted(in.Values) {
			continue
		}
		value, err := v.value.Fill(in, withoutNUL)
		if err != nil {
			return nil, err
		}
		env = append(env, v.name+"="+value)
	}
	return env, nil
}
