// Reads one JSON request a line, and answers each with the definitions that go/parser finds in its text.
package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var request struct{ Path, Text string }
	for requests.Decode(&request) == nil {
		answers.Encode(definitions(request.Path, request.Text))
	}
}

// Each row is a name, its owner, its line, its last line, whether it is plain, and an empty kind. Nil means a syntax error.
func definitions(path, text string) [][]any {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	rows := [][]any{}
	line := func(position token.Pos) int { return files.PositionFor(position, false).Line }
	add := func(node ast.Node, owner string, plain bool, names ...*ast.Ident) {
		for _, name := range names {
			rows = append(rows, []any{name.Name, owner, line(name.Pos()), line(node.End()), plain, ""})
		}
	}
	for _, declaration := range file.Decls {
		_, isFunction := declaration.(*ast.FuncDecl)
		ast.Inspect(declaration, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				add(node, receiver(node), true, node.Name)
			case *ast.TypeSpec:
				add(node, "", !isFunction, node.Name)
			case *ast.ValueSpec:
				add(node, "", false, node.Names...)
			case *ast.StructType:
				for _, field := range node.Fields.List {
					add(field, "", false, field.Names...)
				}
			case *ast.InterfaceType:
				for _, method := range node.Methods.List {
					add(method, "", false, method.Names...)
				}
			}
			return true
		})
	}
	return rows
}

func receiver(function *ast.FuncDecl) (name string) {
	if function.Recv != nil {
		ast.Inspect(function.Recv.List[0].Type, func(node ast.Node) bool {
			if identifier, ok := node.(*ast.Ident); ok && name == "" {
				name = identifier.Name
			}
			return true
		})
	}
	return name
}
