package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// callText writes a call as a message: `service_restart unit=caddy`.
func callText(capability string, params []card.Param) string {
	text := capability
	for _, param := range params {
		value := param.Value
		if quoted := strconv.Quote(value); value == "" || quoted[1:len(quoted)-1] != value || strings.Contains(value, " ") {
			value = quoted
		}
		text += " " + param.Name + "=" + value
	}
	if len(params) == 0 && isWord(capability) {
		text += "()" // a name alone could be an ordinary word
	}
	return text
}

// IsCall reports whether a message is a capability's name and values, as a tap on a candidate sends.
func (x *Index) IsCall(text string, c Context) bool {
	name, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	if len(x.signatures) == 0 || isWord(name) && !strings.Contains(text, "=") {
		return false
	}
	x.build()
	return x.writtenCall(text, &c) != nil
}

// writtenCall reads what callText writes, or returns nil.
func (x *Index) writtenCall(text string, c *Context) *fit {
	name, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	if isWord(name) && (rest == "" || strings.IndexByte(rest, '=') < 0) {
		return nil
	}
	capability := x.named(strings.TrimSuffix(name, "()"))
	if !c.allows(capability) {
		return nil
	}
	f := newFit(capability, &sentence{}, clause{mood: order})
	for rest = strings.TrimSpace(rest); rest != ""; rest = strings.TrimSpace(rest) {
		var value string
		var found bool
		name, rest, found = strings.Cut(rest, "=")
		p := slices.IndexFunc(f.parameters, func(p *parameter) bool { return p.Name == name })
		if !found || p < 0 || f.arguments[p] != nil {
			return nil
		}
		if quoted, err := strconv.QuotedPrefix(rest); err == nil && rest[0] == '"' {
			value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
			rest = rest[len(quoted):]
		} else {
			value, rest, _ = strings.Cut(rest, " ")
		}
		f.arguments[p] = []argument{{text: value}}
	}
	f.acts, f.object, f.score = true, true, valueScore
	return f
}
