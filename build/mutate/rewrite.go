package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// switches joins the package in the overlay. Every check is wrapped in one of
// these, so that one build serves all the mutants.
const switches = `

import "os"

var mutant = os.Getenv("` + variable + `")

func zeroed[T any](id string, value T) (zero T) {
	if id == mutant {
		return zero
	}
	return value
}

func granted(id string, value bool) bool { return value || id == mutant }
`

// mutant is the package without one check.
type mutant struct{ id, description string }

// check is an expression, and the switch that it is wrapped in.
type check struct {
	ast.Expr
	wrapper string
}

// source is one file being rewritten.
type source struct {
	text      string
	positions *token.FileSet
	// before and after hold what is inserted at each offset.
	before, after map[int]string
}

// rewrite returns the package's changed files by path, and its mutants.
func rewrite(dir string, targets []target) (files map[string]string, mutants []mutant, err error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, nil, err
	}
	files = map[string]string{filepath.Join(dir, "mutant.go"): "package " + filepath.Base(dir) + switches}
	missing := slices.Clone(targets)
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		s, functions, err := read(path)
		if err != nil {
			return nil, nil, err
		}
		for _, t := range targets {
			if functions[t.function] == nil {
				continue
			}
			checks, err := s.checks(functions[t.function], t)
			if err != nil {
				return nil, nil, err
			}
			for _, c := range checks {
				mutants = append(mutants, s.wrap(c, t.function, fmt.Sprint(len(mutants))))
			}
			missing = slices.DeleteFunc(missing, func(other target) bool { return other.function == t.function })
		}
		files[path] = s.String()
	}
	if len(missing) > 0 {
		return nil, nil, fmt.Errorf("%s has no function %s: update checks.go", dir, missing[0].function)
	}
	return files, mutants, nil
}

func read(path string) (*source, map[string]*ast.FuncDecl, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	s := &source{text: string(text), positions: token.NewFileSet(), before: map[int]string{}, after: map[int]string{}}
	file, err := parser.ParseFile(s.positions, path, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, nil, err
	}
	functions := map[string]*ast.FuncDecl{}
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			functions[function.Name.Name] = function
		}
	}
	return s, functions, nil
}

func (s *source) offset(pos token.Pos) int { return s.positions.Position(pos).Offset }

func (s *source) textOf(node ast.Node) string {
	return s.text[s.offset(node.Pos()):s.offset(node.End())]
}

// checks lists outer expressions before those inside them.
func (s *source) checks(function *ast.FuncDecl, t target) (checks []check, err error) {
	ast.Inspect(function.Body, func(node ast.Node) bool {
		if t.guards {
			for _, guard := range s.guards(node) {
				checks = append(checks, check{guard, "zeroed"})
			}
		}
		if expr, ok := node.(ast.Expr); ok && slices.Contains(t.zeroed, s.textOf(expr)) {
			checks = append(checks, check{expr, "zeroed"})
		} else if ok && slices.Contains(t.granted, s.textOf(expr)) {
			checks = append(checks, check{expr, "granted"})
		}
		return true
	})
	for _, text := range slices.Concat(t.zeroed, t.granted) {
		if !slices.ContainsFunc(checks, func(c check) bool { return s.textOf(c) == text }) {
			return nil, fmt.Errorf("%s no longer has the check %s: update checks.go", t.function, text)
		}
	}
	return checks, nil
}

func (s *source) guards(node ast.Node) (guards []ast.Expr) {
	switch node := node.(type) {
	case *ast.IfStmt:
		if s.textOf(node.Cond) != "err != nil" {
			return alternatives(node.Cond)
		}
		// Passing an error on is no check, but a call that is made only for its error is.
		if init, ok := node.Init.(*ast.AssignStmt); ok && len(init.Lhs) == 1 {
			return init.Rhs
		}
	case *ast.CaseClause:
		for _, condition := range node.List {
			guards = append(guards, alternatives(condition)...)
		}
	}
	return guards
}

func alternatives(condition ast.Expr) []ast.Expr {
	if or, ok := condition.(*ast.BinaryExpr); ok && or.Op == token.LOR {
		return append(alternatives(or.X), alternatives(or.Y)...)
	}
	return []ast.Expr{condition}
}

func (s *source) wrap(c check, function, id string) mutant {
	s.before[s.offset(c.Pos())] += fmt.Sprintf("%s(%q, ", c.wrapper, id)
	s.after[s.offset(c.End())] += ")"
	at := s.positions.Position(c.Pos())
	return mutant{id, fmt.Sprintf("%s:%d %s: %s %s", filepath.Base(at.Filename), at.Line, function, c.wrapper, s.textOf(c))}
}

func (s *source) String() string {
	var b strings.Builder
	for i := range len(s.text) {
		b.WriteString(s.after[i] + s.before[i])
		b.WriteByte(s.text[i])
	}
	return b.String()
}
