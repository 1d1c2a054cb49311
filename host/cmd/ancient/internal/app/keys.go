package app

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/config"
)

// keyIndex holds what decoding loses: which keys a file has, and in what order.
// It maps a table's dotted path, in lower case, to its keys as they are written.
type keyIndex map[string][]string

// indexKeys also returns the dotted path of the file's last key, in lower case.
func indexKeys(text []byte) (index keyIndex, last string) {
	index = keyIndex{}
	var lastPath []string
	config.Keys(text, func(path []string) {
		if len(path) > 1 {
			lastPath = append(lastPath[:0], path...)
		}
		// From the leaf up, until a table is met that is known already.
		for i := len(path) - 1; i > 0; i-- {
			table := strings.ToLower(strings.Join(path[:i], "."))
			keys, known := index[table]
			if isKind := i == 1 && (table == "capability" || table == "workflow"); !isKind && !slices.Contains(keys, path[i]) {
				index[table] = append(keys, path[i])
			}
			if known {
				break
			}
		}
	})
	return index, strings.ToLower(strings.Join(lastPath, "."))
}

// has reports whether the file sets a key, given by its dotted path in lower case.
func (k keyIndex) has(path string) bool {
	table, key := splitKey(path)
	return slices.ContainsFunc(k[table], func(written string) bool { return strings.EqualFold(written, key) })
}

func splitKey(path string) (table, key string) {
	at := strings.LastIndexByte(path, '.')
	return path[:at], path[at+1:]
}
