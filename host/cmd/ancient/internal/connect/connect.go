// Package connect puts Ancient between an agent and its MCP servers: `ancient
// connect`, and `ancient mcp add`, `remove` and `login` for one server.
package connect

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
)

// allowRule lets Claude Code call Ancient's tools without asking, since Ancient asks.
const allowRule = "mcp__" + ownName

var allowPath = []string{"permissions", "allow"}

// Command returns `ancient connect`.
func Command(find func() (home.Home, error)) *cobra.Command {
	var given answers
	var undo bool
	cmd := &cobra.Command{
		Use:   "connect " + strings.Join(agentNames, "|"),
		Short: "Put Ancient in front of an agent and its MCP servers",
		Long: "Move an agent's MCP servers, and those of the project in this folder, behind Ancient.\n" +
			"It shows the change first and keeps a backup. Run it again to move servers added since.",
		Args: cobra.ExactArgs(1), ValidArgs: agentNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := newDialog(cmd, find, given)
			a, agentErr := findAgent(args[0])
			if err = cmp.Or(agentErr, err); err != nil {
				return err
			}
			if undo {
				return d.disconnect(a)
			}
			return d.connect(a)
		},
	}
	given.addFlags(cmd)
	cmd.Flags().BoolVar(&undo, "undo", false, "give the agent its servers back, and revoke its token")
	return cmd
}

// change is what connecting an agent will do.
type change struct {
	*agent
	record record
	// shown are the agent's files as the operator was told of them.
	shown map[string]*document
	moved []found
	// added are the servers that ancient.toml lacks.
	added []*server
	// newToken says that the agent needs a token and an entry for Ancient.
	newToken, newRule bool
}

func (d *dialog) connect(a *agent) error {
	c, err := d.plan(a)
	if err != nil {
		return err
	}
	if len(c.moved) == 0 && !c.newToken && !c.newRule {
		d.say("%s is connected, and has no other server to move.", a.title)
		return nil
	}
	if err := d.show(c); err != nil {
		return err
	}
	if err := d.confirm(); err != nil {
		return err
	}
	d.offerReads(c.added)
	if err := d.apply(c); err != nil {
		return err
	}
	d.say("\n%s is connected. Restart it, and approve its calls in the console or with `ancient tui`.", a.title)
	if _, err := d.home.Server(); err != nil {
		d.say("Its tools work while Ancient runs: start it with `ancient serve`.")
	}
	d.say("Backups are in %s. `ancient connect %s --undo` reverses this.", recordsDir(d.home), a.name)
	return nil
}

func (d *dialog) plan(a *agent) (c *change, err error) {
	c = &change{agent: a}
	// This creates a home that is new, so that what can reach it is known.
	tokens, err := app.ListTokens.Call(d.ctx, d.home, struct{}{})
	if err != nil {
		return nil, err
	}
	setup, err := app.ReadSetup(d.home)
	if err != nil {
		return nil, err
	}
	if c.shown, err = a.readFiles(); err != nil {
		return nil, err
	}
	if c.record, err = readRecord(d.home, a.name); err != nil {
		return nil, err
	}
	var servers []*server
	for _, f := range a.servers(c.shown) {
		if f.stays != nil {
			d.say("%s stays in %s, outside Ancient: %v.", f.name, f.file, f.stays)
		} else {
			c.moved, servers = append(c.moved, f), append(servers, f.server)
		}
	}
	for _, folder := range a.otherProjects(c.shown) {
		d.say("The project %s has servers of its own. To move them, run this command there.", folder)
	}
	prepare(setup, servers)
	c.added = slices.DeleteFunc(servers, func(s *server) bool { return s.known })
	issued := func(name string) bool {
		return slices.ContainsFunc(tokens, func(t access.Token) bool { return t.Name == name || t.Principal == name })
	}
	own := a.places[0]
	if c.newToken = !issued(c.record.Token) || c.shown[own.file].get(own.entry(ownName)...) == nil; c.newToken {
		c.record.Token = a.name
		for n := 2; issued(c.record.Token); n++ {
			c.record.Token = fmt.Sprint(a.name, "-", n)
		}
	}
	c.newRule = a.permissions != "" && !slices.Contains(c.shown[a.permissions].names(allowPath...), allowRule)
	return c, nil
}

func (d *dialog) show(c *change) error {
	d.say("To put Ancient in front of %s:", c.title)
	if err := d.showServers(c.added); err != nil {
		return err
	}
	file := ""
	heading := func(next string) {
		if file != next {
			file = next
			d.say("\nIn %s:", file)
		}
	}
	if c.newToken {
		heading(c.places[0].file)
		d.say("  + the server %s, with a new token, %q, that can request and never approve", ownName, c.record.Token)
		if c.extra["default_tools_approval_mode"] != nil {
			d.say("    %s will not ask about its tools, since Ancient does", c.title)
		}
	}
	for _, f := range c.moved {
		heading(f.file)
		if f.server.known {
			d.say("  - the server %s, which Ancient has already as [mcp.%s]", f.name, f.server.name)
		} else {
			d.say("  - the server %s", f.name)
		}
	}
	if c.newRule {
		heading(c.permissions)
		d.say("  + allow %s: %s will not ask about its tools, since Ancient does", allowRule, c.title)
	}
	return nil
}

// apply changes Ancient first and the agent last, so that a failure leaves the agent its servers.
func (d *dialog) apply(c *change) error {
	// An agent that is running rewrites its files, and the operator may have taken a while.
	files, err := c.readFiles()
	if err != nil {
		return err
	}
	changed, err := c.edit(files)
	if err != nil {
		return err
	}
	if err := d.addTo(c); err != nil {
		return err
	}
	if c.newToken {
		token, err := app.IssueToken.Call(d.ctx, d.home, access.Request{Name: c.record.Token, Role: card.Agent})
		if err == nil {
			err = files[c.places[0].file].set(c.places[0].entry(ownName), c.ownEntry(d.home, token))
		}
		if err != nil {
			return err
		}
	}
	for _, f := range changed {
		if err := d.write(c, f, files[f.Path]); err != nil {
			return fmt.Errorf("%w; `ancient connect %s --undo` reverses what was done", err, c.name)
		}
	}
	return nil
}

// edit changes the files in memory, and returns the changes, the user's own file first.
func (c *change) edit(files map[string]*document) (changed []fileChange, err error) {
	set := func(file string, path []string, value any) {
		i := slices.IndexFunc(changed, func(f fileChange) bool { return f.Path == file })
		if i < 0 {
			i, changed = len(changed), append(changed, fileChange{Path: file})
		}
		err, changed[i].Members = cmp.Or(err, files[file].set(path, value)), append(changed[i].Members, path)
	}
	if c.newToken { // a trial, since the token is issued later
		set(c.places[0].file, c.places[0].entry(ownName), c.ownEntry(home.Home{}, ""))
	}
	for _, f := range c.moved {
		if !files[f.file].sameAt(f.entry(f.name), c.shown[f.file]) {
			return nil, fmt.Errorf("the server %s in %s has changed meanwhile, so nothing was done; run the command again", f.name, f.file)
		}
		set(f.file, f.entry(f.name), nil)
	}
	if c.newRule {
		set(c.permissions, allowPath, append(files[c.permissions].names(allowPath...), allowRule))
	}
	return changed, err
}

// addTo gives Ancient the servers, and records that the agent uses them.
func (d *dialog) addTo(c *change) error {
	shared, err := serversOfOthers(d.home, c.name)
	if err == nil && len(c.added) > 0 {
		err = addServers(d.ctx, d.home, c.added)
	}
	if err != nil {
		return err
	}
	for _, f := range c.moved {
		if s := f.server; (!s.known || slices.Contains(shared, s.name)) && !slices.Contains(c.record.Servers, s.name) {
			c.record.Servers = append(c.record.Servers, s.name)
		}
	}
	return c.record.save(d.home, c.name)
}

// write backs a file up and records its change before it replaces the file.
func (d *dialog) write(c *change, f fileChange, file *document) (err error) {
	if f.Backup, err = backUp(d.home, file); err != nil {
		return err
	}
	if info, err := os.Stat(f.Path); err == nil {
		f.Mode = info.Mode().Perm()
	}
	f.Left = action.Hash(file.text)
	c.record.Files = append(c.record.Files, f)
	if err := c.record.save(d.home, c.name); err != nil {
		return err
	}
	if f.Path == c.places[0].file { // it holds the token
		return writeFile(f.Path, file.text, 0o600)
	}
	return writeFile(f.Path, file.text, 0)
}

// ownEntry names the program and the home in full, since an agent may have another PATH and environment.
func (a *agent) ownEntry(h home.Home, token string) table {
	program, err := os.Executable()
	// A link on the PATH outlasts an upgrade, where the file behind it may not.
	if link, linkErr := exec.LookPath(ownName); linkErr == nil && (err != nil || sameFile(link, program)) {
		program = link
	}
	entry := table{"command": cmp.Or(program, ownName), "args": []string{"mcp"}, "env": table{"ANCIENT_TOKEN": token, "ANCIENT_HOME": h.Dir}}
	maps.Copy(entry, a.extra)
	return entry
}
