package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"strings"
)

// definitions maps a qualified name, such as card.Row, to its type.
type definitions map[string]ast.Expr

// field is one entry of a struct's map on the wire.
type field struct {
	path      string // the selector that reaches it
	key       string
	typ       string // qualified
	omitEmpty bool
}

// read adds the types of the package in dir, and returns its name.
func (d definitions) read(dir string) (pkg string, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		if filepath.Base(path) == output || strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return "", err
		}
		pkg = file.Name.Name
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.IsExported() {
				d[pkg+"."+spec.Name.Name] = spec.Type
			}
		}
	}
	return pkg, nil
}

// fields lists the tagged fields of a struct, with embedded ones flattened.
func (d definitions) fields(name, path string) (fields []field) {
	definition, ok := d[name].(*ast.StructType)
	if !ok {
		return nil
	}
	pkg, _, _ := strings.Cut(name, ".")
	for _, f := range definition.Fields.List {
		typ := qualify(pkg, f.Type)
		if len(f.Names) == 0 {
			fields = append(fields, d.fields(typ, path)...)
		} else if f.Tag != nil {
			tag, tagged := reflect.StructTag(strings.Trim(f.Tag.Value, "`")).Lookup("json")
			if !tagged {
				continue
			}
			key, option, _ := strings.Cut(tag, ",")
			fields = append(fields, field{path + "." + f.Names[0].Name, key, typ, option != ""})
		}
	}
	return fields
}

// shape says how a type is encoded: string, int, bool, slice, struct or card.
func (d definitions) shape(typ string) string {
	if strings.HasPrefix(typ, "[]") {
		return "slice"
	}
	switch definition := d[typ].(type) {
	case *ast.StructType:
		return "struct"
	case *ast.InterfaceType:
		return "card"
	case *ast.Ident:
		typ = definition.Name
	}
	return strings.TrimSuffix(typ, "64")
}

func qualify(pkg string, expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.ArrayType:
		return "[]" + qualify(pkg, expr.Elt)
	case *ast.Ident:
		if expr.IsExported() {
			return pkg + "." + expr.Name
		}
	}
	return types.ExprString(expr)
}
