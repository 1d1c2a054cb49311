package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
)

// stringConstants lists a package's string constants by the name of their
// type. Reflection cannot see them.
func stringConstants(dir string) (map[string][]any, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	constants := map[string][]any{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || len(spec.Values) != 1 {
				continue
			}
			typ, named := spec.Type.(*ast.Ident)
			literal, plain := spec.Values[0].(*ast.BasicLit)
			if !named || !plain {
				continue
			}
			if value, err := strconv.Unquote(literal.Value); err == nil {
				constants[typ.Name] = append(constants[typ.Name], value)
			}
		}
	}
	return constants, nil
}
