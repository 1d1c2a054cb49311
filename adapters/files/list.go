package files

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const maxListed = 2000

type lister struct{ roots roots }

// target also takes a root's bare name, unless the workspace has something so named.
func (l lister) target(request adapter.Request) (place, error) {
	given, err := decode(request)
	if err != nil {
		return place{}, err
	}
	p, err := l.roots.locate(given.Path)
	if root, named := l.roots.find(given.Path); named && err == nil {
		if _, err := p.stat(); err != nil {
			return place{root, "."}, nil
		}
	}
	return p, err
}

func (l lister) Plan(_ context.Context, request adapter.Request) ([]adapter.Step, error) {
	p, err := l.target(request)
	if err != nil {
		return nil, err
	}
	if !p.willBeFolder(request.Expected) {
		if _, err := p.stat(); err != nil {
			return nil, err
		}
		return nil, p.notFolder()
	}
	return []adapter.Step{{Summary: "List the files in " + p.title(), Facts: rootFacts(p)}}, nil
}

func (l lister) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	p, err := l.target(call.Request)
	if err != nil {
		return adapter.Result{}, err
	}
	if err := ctx.Err(); err != nil {
		return adapter.Result{}, err
	}
	text, err := p.list()
	return adapter.Result{Text: text}, err
}

func (p place) list() (string, error) {
	folder, err := p.open(func(info fs.FileInfo) error {
		if !info.IsDir() {
			return p.notFolder()
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	defer closeQuietly(folder)
	names, err := p.readNames(folder)
	if err != nil {
		return "", p.unusable(err)
	}
	if len(names) == 0 {
		return "There are no files in " + p.title() + ".", nil
	}
	slices.Sort(names)
	lines, err := p.describe(names[:min(len(names), maxListed)])
	if len(names) > maxListed {
		lines = append(lines, fmt.Sprintf("… and %d more", len(names)-maxListed))
	}
	return strings.Join(lines, "\n"), err
}

// describe gives each name one line, whatever characters it has.
func (p place) describe(names []string) ([]string, error) {
	root, err := p.root.open()
	if err != nil {
		return nil, err
	}
	defer closeQuietly(root)
	dir, err := root.OpenRoot(p.path)
	if err != nil {
		return nil, p.unusable(err)
	}
	defer closeQuietly(dir)
	lines := make([]string, len(names))
	for i, name := range names {
		lines[i] = card.VisibleLine(name)
		switch info, err := dir.Lstat(name); {
		case err != nil: // gone since, or closed to us; the name is all there is
		case info.IsDir():
			lines[i] += "/"
		case info.Mode().IsRegular():
			lines[i] += "  (" + size(info.Size()) + ")"
		case info.Mode()&fs.ModeSymlink != 0:
			lines[i] += "  (link)"
		default:
			lines[i] += "  (special)"
		}
	}
	return lines, nil
}
