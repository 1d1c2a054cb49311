// Package command reads the three exact commands that carry authority:
//
//	Approve Lich review lich_<id>
//	Decline Lich review lich_<id>
//	Run action act_<id>
//
// A command is recognised in the text as it was typed. Folded text is only ever
// used to refuse, so no normalisation can turn a message into a decision.
package command

import (
	"strings"

	"github.com/ancientos/ancient/wasm/route/fold"
)

// Kind says what a message is to the Lich grammar.
type Kind int

// The kinds of message.
const (
	None      Kind = iota // ordinary text
	Approve               // approves the review ID
	Decline               // declines the review ID
	Run                   // runs the action ID
	Malformed             // shaped like a command, but decides nothing
)

// Command is the reading of one message.
type Command struct {
	Kind Kind
	// ID is in lower case, with its prefix. Only Approve, Decline and Run have one.
	ID string
	// Reason is what follows a Decline, as typed.
	Reason string
	// Why is a sentence that names what is wrong with a Malformed command.
	Why string
}

const (
	reviewPrefix = "lich_"
	actionPrefix = "act_"
	minDigits    = 6
	maxDigits    = 16
	spaces       = " \t\r\n"
)

var forms = [...]struct {
	kind   Kind
	words  []string
	prefix string
}{
	{Approve, []string{"approve", "lich", "review"}, reviewPrefix},
	{Decline, []string{"decline", "lich", "review"}, reviewPrefix},
	{Run, []string{"run", "action"}, actionPrefix},
}

// ApproveText is the command that approves the review with this id.
func ApproveText(id string) string { return "Approve Lich review " + id }

// DeclineText is the command that declines the review with this id.
func DeclineText(id string) string { return "Decline Lich review " + id }

// RunText is the command that runs the action with this id.
func RunText(id string) string { return "Run action " + id }

// Parse reads a message in linear time. It does not allocate for ordinary text.
func Parse(text string) Command {
	if !hasKeyword(text) {
		return Command{}
	}
	text = strings.TrimSpace(text)
	exact, rest := cutCommand(text)
	var why string
	if exact.Kind == None {
		why = nearMiss(fold.String(text))
	} else {
		why = objection(exact.Kind, rest)
	}
	if why != "" {
		return Command{Kind: Malformed, Why: why}
	}
	if exact.Kind == Decline {
		exact.Reason = reason(rest)
	}
	return exact
}

// hasKeyword looks for four letters from each of the words that every command
// and every near miss needs.
func hasKeyword(text string) bool {
	var last uint32
	for i := 0; i < len(text); {
		c := text[i]
		if i++; c-' ' >= 0x7f-' ' {
			var size int
			c, size = fold.Next(text, i-1)
			if i += size - 1; c == fold.Invisible {
				continue
			}
		}
		// Few letters end a keyword, and that is quicker to test.
		const ends = 1<<('h'&31) | 1<<('_'&31) | 1<<('v'&31) | 1<<('l'&31) | 1<<('o'&31) | 1<<('y'&31) | 1<<('c'&31)
		if last = last<<8 | uint32(c|0x20); uint32(ends)>>(c&31)&1 == 0 {
			continue
		}
		switch last {
		case 'l'<<24 | 'i'<<16 | 'c'<<8 | 'h',
			'a'<<24 | 'c'<<16 | 't'<<8 | '_' | 0x20,
			'p'<<24 | 'r'<<16 | 'o'<<8 | 'v',
			'd'<<24 | 'e'<<16 | 'c'<<8 | 'l',
			'e'<<24 | 'j'<<16 | 'e'<<8 | 'c',
			'd'<<24 | 'e'<<16 | 'n'<<8 | 'y',
			'c'<<24 | 't'<<16 | 'i'<<8 | 'o':
			return true
		}
	}
	return false
}

// cutCommand splits text into the exact command that begins it and the rest.
func cutCommand(text string) (Command, string) {
	for _, form := range forms {
		rest, ok := cutWords(text, form.words)
		if !ok || !hasPrefixASCII(rest, form.prefix) {
			continue
		}
		end := len(form.prefix)
		for end < len(rest) && isWordByte(rest[end]) {
			end++
		}
		if id := strings.ToLower(rest[:end]); isID(id[len(form.prefix):]) {
			return Command{Kind: form.kind, ID: id}, rest[end:]
		}
	}
	return Command{}, text
}

// cutWords removes the words, each followed by white space, from the front of text.
func cutWords(text string, words []string) (rest string, ok bool) {
	for _, word := range words {
		if !hasPrefixASCII(text, word) {
			return "", false
		}
		after := text[len(word):]
		if text = strings.TrimLeft(after, spaces); len(text) == len(after) {
			return "", false
		}
	}
	return text, true
}

// hasPrefixASCII ignores letter case. Comparing equal lengths of bytes keeps
// out the non-ASCII letters that Unicode folds to ASCII ones.
func hasPrefixASCII(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func isID(digits string) bool {
	return len(digits) >= minDigits && len(digits) <= maxDigits && strings.Trim(digits, "0123456789abcdef") == ""
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_'
}
