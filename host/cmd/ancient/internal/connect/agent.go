package connect

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ownName is what an agent calls Ancient among its servers.
const ownName = "ancient"

// agent says where one program keeps its MCP servers.
type agent struct {
	name, title string
	// places hold its servers. Ancient's entry goes into the first, which is the user's own.
	places []place
	// extra is added to Ancient's entry.
	extra table
	// permissions is the file with Claude Code's rules, which would otherwise ask about each call too.
	permissions string
	// projectRules are the files with the project's further rules, which are only read.
	projectRules []string
	// expands says that it fills in ${NAME} in a server's settings.
	expands bool
	// project is the folder that it is used in.
	project string
}

// place is a table of servers in a file.
type place struct {
	file string
	path []string
	// project says that its servers start in the project's folder.
	project bool
}

func (p place) entry(name string) []string { return append(slices.Clip(p.path), name) }

var agentNames = []string{"claude-code", "claude-desktop", "codex", "cursor"}

// findAgent describes an agent as this user has it in the current folder.
func findAgent(name string) (*agent, error) {
	user, userErr := os.UserHomeDir()
	settings, settingsErr := os.UserConfigDir()
	project, projectErr := os.Getwd()
	if err := cmp.Or(userErr, settingsErr, projectErr); err != nil {
		return nil, err
	}
	if resolved, err := filepath.EvalSymlinks(project); err == nil {
		project = resolved
	}
	a, servers := &agent{name: strings.ToLower(strings.TrimSpace(name)), project: project}, []string{"mcpServers"}
	switch a.name {
	case "claude-code":
		dir := os.Getenv("CLAUDE_CONFIG_DIR")
		file := filepath.Join(cmp.Or(dir, user), ".claude.json")
		a.title, a.expands, a.extra = "Claude Code", true, table{"type": "stdio"}
		a.permissions = filepath.Join(cmp.Or(dir, filepath.Join(user, ".claude")), "settings.json")
		for _, folder := range []string{project, repository(project)} {
			a.projectRules = append(a.projectRules, filepath.Join(folder, ".claude", "settings.json"), filepath.Join(folder, ".claude", "settings.local.json"))
		}
		a.places = []place{{file, servers, false}, {file, []string{"projects", filepath.ToSlash(repository(project)), "mcpServers"}, true},
			{filepath.Join(project, ".mcp.json"), servers, true}}
	case "claude-desktop":
		a.title, a.places = "Claude Desktop", []place{{filepath.Join(settings, "Claude", "claude_desktop_config.json"), servers, false}}
	case "codex":
		// Without this mode `codex exec` cancels each call that changes something, before Ancient can ask.
		a.title, a.extra = "Codex", table{"default_tools_approval_mode": "approve", "startup_timeout_sec": 30}
		servers = []string{"mcp_servers"}
		a.places = []place{{filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(user, ".codex")), "config.toml"), servers, false},
			{filepath.Join(project, ".codex", "config.toml"), servers, true}}
	case "cursor":
		a.title, a.expands = "Cursor", true
		a.places = []place{{filepath.Join(user, ".cursor", "mcp.json"), servers, false}, {filepath.Join(project, ".cursor", "mcp.json"), servers, true}}
	default:
		return nil, fmt.Errorf("there is no agent %q: use %s", name, strings.Join(agentNames, ", "))
	}
	if len(a.places) == 2 && sameFile(a.places[0].file, a.places[1].file) { // the project is the user's home
		a.places = a.places[:1]
	}
	return a, nil
}

// repository returns the root of the Git repository that holds dir, or else dir.
// Claude Code keeps a project's settings under that name.
func repository(dir string) string {
	for up := dir; up != filepath.Dir(up); up = filepath.Dir(up) {
		if _, err := os.Stat(filepath.Join(up, ".git")); err == nil {
			return up
		}
	}
	return dir
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// found is a server in an agent's settings.
type found struct {
	place
	name   string
	server *server
	// stays says why it cannot be moved, if so.
	stays error
}

// servers lists what the agent's files hold, but for Ancient itself.
func (a *agent) servers(files map[string]*document) (all []found) {
	for _, p := range a.places {
		entries, _ := files[p.file].get(p.path...).(table)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if name == ownName {
				continue
			}
			f := found{place: p, name: name}
			if f.server, f.stays = a.read(name, entries[name], p.project); f.stays == nil {
				f.stays = a.applyRules(files, name, f.server)
			}
			all = append(all, f)
		}
	}
	return all
}

// applyRules carries over what Claude Code has been told not to use.
func (a *agent) applyRules(files map[string]*document, name string, s *server) error {
	if a.permissions == "" {
		return nil
	}
	state, project := files[a.places[0].file], a.places[1].path[1]
	off := slices.Concat(state.names("projects", project, "disabledMcpServers"), state.names("projects", project, "disabledMcpjsonServers"))
	var denied []string
	for _, path := range append([]string{a.permissions}, a.projectRules...) {
		off = append(off, files[path].names("disabledMcpjsonServers")...)
		denied = append(denied, files[path].names("permissions", "deny")...)
	}
	slices.Sort(denied)
	for _, rule := range slices.Compact(denied) {
		if tool, ok := strings.CutPrefix(rule, "mcp__"+name+"__"); ok && !strings.Contains(tool, "*") {
			s.Except = append(s.Except, tool)
		} else if ok || rule == "mcp__"+name {
			return fmt.Errorf("the rule %s denies it", rule)
		}
	}
	if slices.Contains(off, name) {
		return errSwitchedOff
	}
	return nil
}

// otherProjects returns the folders in which Claude Code has further servers of their own.
func (a *agent) otherProjects(files map[string]*document) (folders []string) {
	if a.permissions == "" {
		return nil
	}
	state := files[a.places[0].file]
	projects, _ := state.get("projects").(table)
	for _, folder := range slices.Sorted(maps.Keys(projects)) {
		if servers, _ := state.get("projects", folder, "mcpServers").(table); len(servers) > 0 && folder != a.places[1].path[1] {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (a *agent) readFiles() (map[string]*document, error) {
	files, paths := map[string]*document{}, append([]string{a.permissions}, a.projectRules...)
	for _, p := range a.places {
		paths = append(paths, p.file)
	}
	for _, path := range paths {
		if path != "" && files[path] == nil {
			file, err := readDocument(path)
			if err != nil {
				return nil, err
			}
			files[path] = file
		}
	}
	return files, nil
}
