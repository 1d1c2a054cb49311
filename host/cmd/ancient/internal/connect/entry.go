package connect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var errSwitchedOff = errors.New("it is switched off")

// entry is a server as any of the agents writes it. A server with a setting that
// is not here stays where it is, since moving it might change what it does.
type entry struct {
	Type     string            `json:"type"`
	Command  string            `json:"command"`
	Args     []scalar          `json:"args"`
	Env      map[string]scalar `json:"env"`
	Cwd      string            `json:"cwd"`
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers"`
	Disabled bool              `json:"disabled"`

	// Codex's.
	Enabled        *bool             `json:"enabled"`
	EnvVars        []string          `json:"env_vars"`
	HTTPHeaders    map[string]string `json:"http_headers"`
	EnvHTTPHeaders map[string]string `json:"env_http_headers"`
	BearerVariable string            `json:"bearer_token_env_var"`
	EnabledTools   []string          `json:"enabled_tools"`
	DisabledTools  []string          `json:"disabled_tools"`
	ToolTimeout    float64           `json:"tool_timeout_sec"`
}

// scalar is a string that may be written as a number or a boolean, as in "PORT": 8080.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	if strings.ContainsRune(`"[{n`, rune(text[0])) {
		return json.Unmarshal(text, (*string)(s))
	}
	*s = scalar(text)
	return nil
}

// ignored are the settings that mean nothing behind Ancient, which has its own approvals and waits.
var ignored = []string{
	"name", "description", "required", "timeout", "startup_timeout_sec", "startup_timeout_ms", "supports_parallel_tool_calls",
	"default_tools_approval_mode", "tools", "autoApprove", "alwaysAllow", "alwaysLoad",
}

// read turns an agent's entry into a server, or says why it cannot.
func (a *agent) read(name string, value any, inProject bool) (*server, error) {
	fields, _ := value.(table)
	fields = maps.Clone(fields)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return slices.Contains(ignored, key) })
	var e entry
	if err := convert(fields, &e); err != nil {
		return nil, fmt.Errorf("it has a setting that Ancient cannot carry over (%s)", strings.TrimPrefix(err.Error(), "json: "))
	}
	switch {
	case e.Disabled || e.Enabled != nil && !*e.Enabled:
		return nil, errSwitchedOff
	case !slices.Contains([]string{"", "stdio", "http", "sse", "streamable-http", "streamableHttp"}, e.Type):
		return nil, fmt.Errorf("its transport, %q, is not one that Ancient has", e.Type)
	case strings.TrimSuffix(filepath.Base(e.Command), ".exe") == ownName && slices.Contains(e.Args, "mcp"),
		strings.HasPrefix(e.Headers["Authorization"]+e.HTTPHeaders["Authorization"], "Bearer anc_"):
		return nil, errors.New("it is Ancient itself")
	}
	v := &variables{agent: a}
	s := &server{name: name}
	s.URL, s.Dir, s.Only, s.Except = v.expand(e.URL), v.expand(e.Cwd), e.EnabledTools, e.DisabledTools
	s.Timeout.Duration = time.Duration(e.ToolTimeout * float64(time.Second))
	s.Env, s.Headers = expandAll(v, e.Env), expandAll(v, e.Headers)
	if e.Command != "" {
		for _, word := range append([]scalar{scalar(e.Command)}, e.Args...) {
			s.Command = append(s.Command, v.expand(string(word)))
		}
		s.startIn(a.project, inProject)
	}
	maps.Copy(s.Headers, e.HTTPHeaders)
	for header, variable := range e.EnvHTTPHeaders {
		s.Headers[header] = v.get(variable)
	}
	if e.BearerVariable != "" {
		s.Headers["Authorization"] = "Bearer " + v.get(e.BearerVariable)
	}
	for _, variable := range e.EnvVars {
		s.Env[variable] = v.get(variable)
	}
	if s.URL != "" {
		clear(s.Env) // agents ignore it for a remote server
	}
	return s, cmp.Or(v.missing, s.Validate())
}

// startIn gives a server the folder that it has been started in, if that matters to it.
func (s *server) startIn(folder string, always bool) {
	relative := slices.ContainsFunc(s.Command, func(word string) bool {
		if filepath.IsAbs(word) || word == "" || word == s.Command[0] && filepath.Base(word) == word {
			return false
		}
		_, err := os.Stat(filepath.Join(folder, word))
		return err == nil
	})
	if (always || relative || s.Dir != "") && !filepath.IsAbs(s.Dir) {
		s.Dir = filepath.Join(folder, s.Dir)
	}
}

// variables fills in an entry from this command's environment, which the host does not share.
type variables struct {
	agent   *agent
	missing error
}

var reference = regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_][A-Za-z0-9_]*|/)(:-[^}]*)?\}`)

func (v *variables) get(name string) string {
	value, ok := os.LookupEnv(name)
	if !ok {
		v.missing = fmt.Errorf("it needs $%s, which is not set in this shell", name)
	}
	return value
}

func (v *variables) expand(text string) string {
	if !v.agent.expands {
		return text
	}
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		switch parts := reference.FindStringSubmatch(match); {
		case parts[1] == "workspaceFolder" || parts[1] == "CLAUDE_PROJECT_DIR":
			return v.agent.project
		case parts[1] == "workspaceFolderBasename":
			return filepath.Base(v.agent.project)
		case parts[1] == "pathSeparator" || parts[1] == "/":
			return string(filepath.Separator)
		case parts[1] == "userHome":
			user, _ := os.UserHomeDir() // findAgent has checked it
			return user
		case parts[2] != "":
			return cmp.Or(os.Getenv(parts[1]), strings.TrimPrefix(parts[2], ":-"))
		default:
			return v.get(parts[1])
		}
	})
}

func expandAll[T ~string](v *variables, values map[string]T) map[string]string {
	expanded := map[string]string{}
	for name, value := range values {
		expanded[name] = v.expand(string(value))
	}
	return expanded
}
