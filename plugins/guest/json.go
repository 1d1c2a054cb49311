package guest

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// JSON is a value as JSON text, which is read only as far as it is asked about.
// Whatever is missing, malformed or of another type reads as a zero value.
type JSON string

// Get returns the first member of an object with that key.
func (j JSON) Get(key string) JSON {
	for name, value := range j.Members {
		if name == key {
			return value
		}
	}
	return ""
}

// Members iterates over an object: for key, value := range j.Members.
func (j JSON) Members(yield func(string, JSON) bool) {
	for rest := j.inside('{'); ; {
		var key, value JSON
		key, rest = next(rest)
		if value, rest = next(rest); value == "" || !yield(key.Text(), value) {
			return
		}
	}
}

// Items returns the items of an array.
func (j JSON) Items() (items []JSON) {
	for item, rest := next(j.inside('[')); item != ""; item, rest = next(rest) {
		items = append(items, item)
	}
	return items
}

// Text returns a string's content, "" for null, and any other value as it is written.
func (j JSON) Text() string {
	value, _ := next(string(j))
	switch {
	case value == "null":
		return ""
	case len(value) < 2 || value[0] != '"':
		return string(value)
	}
	return unescape(string(value[1 : len(value)-1]))
}

// Float returns a number.
func (j JSON) Float() float64 {
	number, _ := strconv.ParseFloat(j.Text(), 64) // zero if it is none
	return number
}

// Int returns a whole number.
func (j JSON) Int() int {
	if number, err := strconv.Atoi(j.Text()); err == nil {
		return number
	}
	return int(j.Float())
}

// Bool reports whether the value is true.
func (j JSON) Bool() bool { return j.Text() == "true" }

func (j JSON) inside(opening byte) string {
	if text := skipSeparators(string(j)); text != "" && text[0] == opening {
		return text[1:]
	}
	return ""
}

func separator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func skipSeparators(text string) string {
	for text != "" && separator(text[0]) {
		text = text[1:]
	}
	return text
}

// next cuts the first value from text. At a closing bracket there is none.
func next(text string) (value JSON, rest string) {
	text = skipSeparators(text)
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			if depth == 0 && i < len(text) {
				return JSON(text[:i+1]), text[i+1:]
			}
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == '}' || c == ']' || separator(c)):
			return JSON(text[:i]), text[i:]
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return JSON(text[:i+1]), text[i+1:]
			}
		}
	}
	return JSON(text), ""
}

func unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	var out strings.Builder
	for {
		plain, escape, _ := strings.Cut(text, `\`)
		out.WriteString(plain)
		if escape == "" {
			return out.String()
		}
		var units []uint16
		for text = text[len(plain):]; len(text) >= 6 && text[:2] == `\u`; text = text[6:] {
			unit, _ := strconv.ParseUint(text[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		if units != nil {
			out.WriteString(string(utf16.Decode(units)))
			continue
		}
		if i := strings.IndexByte("bfnrt", escape[0]); i >= 0 {
			out.WriteByte("\b\f\n\r\t"[i])
		} else {
			out.WriteByte(escape[0])
		}
		text = escape[1:]
	}
}
