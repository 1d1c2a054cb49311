package files

import (
	"context"
	"fmt"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const maxListed = 2000

// reader is the handler of each capability that only reads. Its plan pins no
// content: a log that grows is still the file that was asked for.
type reader struct {
	*Files
	plan func(*view, params) (adapter.Step, error)
	read func(*view, context.Context, params) (string, error)
}

func (h reader) Plan(_ context.Context, request adapter.Request) ([]adapter.Step, error) {
	given, err := decode(request.Params)
	if err != nil {
		return nil, err
	}
	return one(h.plan(h.after(request.Earlier), given))
}

func (h reader) Run(ctx context.Context, call adapter.Call) (result adapter.Result, err error) {
	given, err := decode(call.Params)
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		result.Text, err = h.read(h.after(call.Earlier), ctx, given)
	}
	return result, err
}

// folderNamed is locate that also takes a root's bare name, unless the workspace has something so named.
func (v *view) folderNamed(text string) (place, error) {
	p, err := v.roots.locate(text)
	if root, named := v.roots.find(text); named && err == nil {
		if e, _ := v.look(p); e.kind == kindAbsent {
			return place{root, "."}, nil
		}
	}
	return p, err
}

func (v *view) folderToList(given params) (entry, error) {
	p, err := v.folderNamed(given.Path)
	if err != nil {
		return entry{}, err
	}
	e, err := v.follow(p)
	if err == nil && e.kind != kindFolder {
		err = p.notFolder()
	}
	return e, err
}

func (v *view) planList(given params) (adapter.Step, error) {
	folder, err := v.folderToList(given)
	return adapter.Step{Summary: "List the files in " + folder.title(), Facts: rootFacts(folder.place)}, err
}

func (v *view) list(_ context.Context, given params) (string, error) {
	folder, err := v.folderToList(given)
	if err != nil {
		return "", err
	}
	names, err := folder.names()
	if err != nil {
		return "", err
	}
	if len(names) == 0 {
		return "There are no files in " + folder.title() + ".", nil
	}
	children, err := folder.children(names[:min(len(names), maxListed)])
	var lines []string
	for _, child := range children {
		lines = append(lines, child.line(child.name()))
	}
	if len(names) > maxListed {
		lines = append(lines, fmt.Sprintf("… and %d more", len(names)-maxListed))
	}
	return strings.Join(lines, "\n"), err
}

// line gives e one line under this name, whatever characters that has.
func (e entry) line(name string) string {
	name = card.VisibleLine(name)
	switch e.kind {
	case kindFolder:
		return name + "/"
	case kindFile:
		return name + "  (" + size(e.size()) + ")"
	case kindLink:
		return name + "  (link)"
	}
	return name + "  (special)"
}
