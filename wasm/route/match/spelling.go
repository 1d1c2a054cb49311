package match

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// speller finds the known word that a typed one is one slip away from.
type speller struct {
	// byInitial holds the words by their first letter, which people rarely mistype.
	byInitial [26][]spelling
}

type spelling struct {
	text    string
	letters uint64
}

// lettersOf returns a bit for each letter of a word. One slip changes at most two.
func lettersOf(text string) (letters uint64) {
	for i := range len(text) {
		letters |= 1 << (text[i] & 63)
	}
	return letters
}

// Shorter words are too near to each other for a slip to be told from another word.
const minRepaired, minSubstituted = 5, 7

func (s *speller) add(text string) {
	if len(text) >= minRepaired && isLetters(text) {
		s.byInitial[text[0]-'a'] = append(s.byInitial[text[0]-'a'], spelling{text, lettersOf(text)})
	}
}

// repair returns the word that was meant, or "" if there is none or more than one.
func (s *speller) repair(typed string) (meant string) {
	if len(typed) < minRepaired-1 || !isLetters(typed) {
		return ""
	}
	letters, list := lettersOf(typed), s.byInitial[typed[0]-'a']
	for i := range list {
		if bits.OnesCount64(list[i].letters^letters) > 2 {
			continue
		}
		if known := list[i].text; known != meant && isSlip(typed, known) {
			if meant != "" && meant+"s" != known && known+"s" != meant {
				return ""
			}
			meant = known
		}
	}
	return meant
}

// isSlip reports whether typed is known with one letter dropped, added, swapped or replaced.
func isSlip(typed, known string) bool {
	extra := len(typed) - len(known)
	if extra < -1 || extra > 1 {
		return false
	}
	i := 0
	for i < len(typed) && i < len(known) && typed[i] == known[i] {
		i++
	}
	switch {
	case extra < 0:
		return typed[i:] == known[i+1:]
	case extra > 0:
		// A final letter makes another word: "printer" is not "printe", nor "plant" "plan".
		return typed[i+1:] == known[i:] && (i < len(known) || typed[i] == typed[i-1])
	case i == len(typed):
		return false
	case i+1 < len(typed) && typed[i] == known[i+1] && typed[i+1] == known[i]:
		return typed[i+2:] == known[i+2:]
	}
	return len(typed) >= minSubstituted && typed[i+1:] == known[i+1:]
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// isWord is isLetters in any case.
func isWord(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return isLetters(strings.ToLower(text))
		} else if (text[i]|0x20)-'a' >= 26 {
			return false
		}
	}
	return text != ""
}

func isLetters(text string) bool {
	for i := range len(text) {
		if text[i]-'a' >= 26 {
			return false
		}
	}
	return text != ""
}
