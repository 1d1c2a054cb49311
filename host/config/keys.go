package config

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Keys calls visit with the full path of each table and value of a valid TOML
// text, in the order written. The path is good only during the call.
func Keys(data []byte, visit func(path []string)) {
	var parser unstable.Parser
	var table []string
	for parser.Reset(data); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visitValue(table, node, visit)
		} else {
			table = slices.Grow(appendKey(table[:0], node), 4)
			visit(table)
		}
	}
}

func visitValue(path []string, pair *unstable.Node, visit func([]string)) {
	path = appendKey(path, pair)
	visit(path)
	if value := pair.Value(); value.Kind == unstable.InlineTable {
		for children := value.Children(); children.Next(); {
			visitValue(path, children.Node(), visit)
		}
	}
}

func appendKey(path []string, node *unstable.Node) []string {
	for key := node.Key(); key.Next(); {
		path = append(path, string(key.Node().Data))
	}
	return path
}
