package connect

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
)

// disconnect restores the agent first and changes Ancient last, so that it can be run again after a failure.
func (d *dialog) disconnect(a *agent) error {
	r, err := readRecord(d.home, a.name)
	shared, sharedErr := serversOfOthers(d.home, a.name)
	if err = cmp.Or(err, sharedErr); err != nil {
		return err
	}
	if r.Token == "" {
		return fmt.Errorf("%s was not connected to this home by `ancient connect`, so there is nothing to undo", a.title)
	}
	servers := slices.DeleteFunc(slices.Clone(r.Servers), func(name string) bool { return slices.Contains(shared, name) })
	d.say("To take Ancient away from %s:", a.title)
	for i, f := range r.Files {
		if !slices.ContainsFunc(r.Files[:i], func(earlier fileChange) bool { return earlier.Path == f.Path }) {
			d.say("  Put back what was changed in %s. Later edits stay.", f.Path)
		}
	}
	for _, name := range servers {
		d.say("  Remove [mcp.%s] and its keys from Ancient.", name)
	}
	d.say("  Revoke the token %q, which voids its open requests.", r.Token)
	if err := d.confirm(); err != nil {
		return err
	}
	for len(r.Files) > 0 {
		if err := d.restore(r.Files[len(r.Files)-1]); err != nil {
			return err
		}
		r.Files = r.Files[:len(r.Files)-1]
		if err := r.save(d.home, a.name); err != nil {
			return err
		}
	}
	if err := cmp.Or(d.revoke(r.Token), removeServers(d.ctx, d.home, servers)); err != nil {
		return err
	}
	d.say("\n%s has its own servers again. Restart it.", a.title)
	return os.Remove(recordPath(d.home, a.name))
}

func (d *dialog) revoke(name string) error {
	tokens, err := app.ListTokens.Call(d.ctx, d.home, struct{}{})
	if slices.ContainsFunc(tokens, func(t access.Token) bool { return t.Name == name }) {
		_, err = app.RevokeToken.Call(d.ctx, d.home, name)
	}
	return err
}

// restore puts a file back exactly if nothing has changed it since, and otherwise only its members.
func (d *dialog) restore(f fileChange) error {
	file, err := readDocument(f.Path)
	if err != nil {
		return err
	}
	var backup []byte
	if f.Backup != "" {
		if backup, err = os.ReadFile(filepath.Join(recordsDir(d.home), f.Backup)); err != nil {
			return err
		}
	}
	if untouched := action.Hash(file.original) == f.Left; untouched && f.Backup == "" {
		return os.Remove(f.Path)
	} else if untouched {
		return writeFile(f.Path, backup, f.Mode)
	}
	before, err := parseDocument(f.Path, backup)
	if err != nil {
		return err
	}
	for _, path := range f.Members {
		switch name := path[len(path)-1]; {
		case slices.Equal(path, allowPath):
			rules := slices.DeleteFunc(file.names(path...), func(rule string) bool { return rule == allowRule })
			err = cmp.Or(err, file.set(path, append([]string{}, rules...)))
		case name == ownName || file.get(path...) == nil:
			err = cmp.Or(err, file.set(path, before.get(path...)))
		case !file.sameAt(path, before):
			d.say("%s has a newer server named %s, which stays. The earlier one is in %s.", f.Path, name, filepath.Join(recordsDir(d.home), f.Backup))
		}
	}
	if err != nil {
		return err
	}
	return writeFile(f.Path, file.text, 0)
}
