package command

import "strings"

// words is folded text, split at everything but letters, digits and underscores.
type words []string

func split(folded string) words {
	return strings.FieldsFunc(strings.ReplaceAll(folded, "'", ""), func(r rune) bool {
		return !isWordByte(byte(r))
	})
}

// set is a list of words with a space on both sides of each.
type set string

func (s set) has(word string) bool {
	for at := 0; word != ""; {
		i := strings.Index(string(s[at:]), word)
		if i < 0 {
			break
		}
		if at += i; s[at-1] == ' ' && s[at+len(word)] == ' ' {
			return true
		}
		at++
	}
	return false
}

// index returns the position of the first word that is in s, or -1.
func (w words) index(s set) int {
	for i, word := range w {
		if s.has(word) {
			return i
		}
	}
	return -1
}

func (w words) any(s set) bool { return w.index(s) >= 0 }

// at returns word i, or "" where there is none.
func (w words) at(i int) string {
	if i < 0 || i >= len(w) {
		return ""
	}
	return w[i]
}

// pair reports whether a word of first is followed directly by a word of second.
func (w words) pair(first, second set) bool {
	for i, word := range w {
		if first.has(word) && second.has(w.at(i+1)) {
			return true
		}
	}
	return false
}

// skip drops the leading words that are in s.
func (w words) skip(s set) words {
	for len(w) > 0 && s.has(w[0]) {
		w = w[1:]
	}
	return w
}

// cutAny drops the first of the phrases that the words begin with.
func (w words) cutAny(phrases []string) (rest words, ok bool) {
	for _, phrase := range phrases {
		if n := strings.Count(phrase, " ") + 1; n <= len(w) && strings.Join(w[:n], " ") == phrase {
			return w[n:], true
		}
	}
	return w, false
}

// withPrefix returns the position of the first word that has the prefix, or -1.
func (w words) withPrefix(prefix string) int {
	for i, word := range w {
		if strings.HasPrefix(strings.TrimLeft(word, "_"), prefix) {
			return i
		}
	}
	return -1
}

// looksLikeID reports whether a word could be an id without its prefix.
func looksLikeID(word string) bool {
	return isID(word) && strings.ContainsAny(word, "0123456789")
}

// These lists never allow a command. They refuse a decline's reason, and name the fault of a near miss.
const (
	negations set = " no not dont never nope nah cant cannot wont shouldnt wouldnt didnt doesnt isnt mustnt neither nor "
	// conditions make a command depend on something that the runtime cannot check.
	conditions set = " if unless provided providing assuming supposing suppose depending whether or otherwise " +
		"maybe perhaps hypothetically "
	whWords     set = " what whats which who whos whose why where wheres when how hows "
	auxiliaries set = " is are was were has have had does did will would should could can may might "
	approvals   set = " approve aprove approove "
	refusals    set = " decline reject deny "
)
