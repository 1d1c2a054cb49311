package command

import (
	"errors"
	"path/filepath"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/adapters/internal/template"
)

// Keeper pins the files that a command touches, and keeps them for an undo.
type Keeper = call.Keeper

// parseTouches returns nil if s declares no files. A relative path starts at dir.
func parseTouches(s Settings, dir string, params []string) (*call.Touches, error) {
	if len(s.Touches) == 0 {
		return nil, nil
	}
	var templates []template.Template
	for _, setting := range s.Touches {
		t, err := template.Parse("touches", setting, params)
		if err != nil {
			return nil, err
		}
		if len(t) == 0 || t.Has(template.Secret) {
			return nil, errors.New("touches: each entry is a path, which may hold parameters but no secret")
		}
		templates = append(templates, t)
	}
	fill := func(values template.Values) (paths []string, err error) {
		for _, t := range templates {
			if t.Omitted(values) {
				continue
			}
			path, err := t.Fill(template.Input{Values: values}, withoutNUL)
			if err != nil {
				return nil, err
			}
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			paths = append(paths, filepath.Clean(path))
		}
		return paths, nil
	}
	return &call.Touches{Keeper: s.Keeper, Settings: s.Touches, Paths: fill}, nil
}
