package guest

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

const hexDigits = "0123456789ABCDEF"

// Object builds an object from alternating keys and values, which Encode converts.
func Object(pairs ...any) JSON {
	out := append(make([]byte, 0, 128), '{')
	for i := 0; i < len(pairs); i += 2 {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendValue(append(appendString(out, pairs[i].(string)), ':'), pairs[i+1])
	}
	return JSON(append(out, '}'))
}

// Encode converts nil, a string, bool, int, float64, JSON, []string, []JSON or
// map[string]string. It panics on any other type.
func Encode(value any) JSON { return JSON(appendValue(nil, value)) }

func appendValue(out []byte, value any) []byte {
	switch value := value.(type) {
	case nil:
		return append(out, "null"...)
	case string:
		return appendString(out, value)
	case bool:
		return strconv.AppendBool(out, value)
	case int:
		return strconv.AppendInt(out, int64(value), 10)
	case float64:
		return strconv.AppendFloat(out, value, 'g', -1, 64)
	case JSON:
		if value == "" {
			value = "null"
		}
		return append(out, value...)
	case []string:
		return append(out, each(value, func(text string) JSON { return Encode(text) })...)
	case []JSON:
		return append(out, each(value, func(item JSON) JSON { return Encode(item) })...)
	case map[string]string:
		var pairs []any
		for _, key := range slices.Sorted(maps.Keys(value)) {
			pairs = append(pairs, key, value[key])
		}
		return append(out, Object(pairs...)...)
	}
	panic("guest.Encode was given a type that it does not convert")
}

func appendString(out []byte, text string) []byte {
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = append(out, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

// each builds an array.
func each[T any](items []T, encode func(T) JSON) JSON {
	encoded := make([]string, len(items))
	for i, item := range items {
		encoded[i] = string(encode(item))
	}
	return JSON("[" + strings.Join(encoded, ",") + "]")
}
