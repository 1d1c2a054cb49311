package main

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// source is what reflection cannot see of the card package: comments, constants and order.
type source struct {
	types []*doc.Type
	// constants are the string constants, by the name of their type.
	constants map[string][]any
}

func readSource(dir string) (*source, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	s, fileSet := &source{constants: map[string][]any{}}, token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(fileSet, path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		s.addConstants(file)
	}
	pkg, err := doc.NewFromFiles(fileSet, files, "card")
	if err != nil {
		return nil, err
	}
	s.types = pkg.Types
	return s, nil
}

func (s *source) addConstants(file *ast.File) {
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
			s.constants[typ.Name] = append(s.constants[typ.Name], value)
		}
	}
}

// cardKinds groups the kinds of card by the name of their Go type.
func (s *source) cardKinds() map[string][]any {
	kinds := map[string][]any{}
	for _, kind := range s.constants["Kind"] {
		name := reflect.TypeOf(card.New(card.Kind(kind.(string)))).Elem().Name()
		kinds[name] = append(kinds[name], kind)
	}
	return kinds
}
