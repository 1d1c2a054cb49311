package llm

import (
	"errors"
	"strings"
)

const hiddenKey = "[secret api_key]"

var reasoningTags = []string{"<think>", "</think>", "<thinking>", "</thinking>"}

// answer passes on a model's content without its reasoning and without the key.
// Either may be split between chunks, so what could begin one is held back.
type answer struct {
	key       string
	emit      func(string)
	held      string
	reasoning bool
	spoke     bool
}

// withoutKey leaves alone the short placeholders, such as "ollama", that local servers are given.
func (a *answer) withoutKey(text string) string {
	if !a.hasRealKey() {
		return text
	}
	return strings.ReplaceAll(text, a.key, hiddenKey)
}

func (a *answer) hasRealKey() bool { return len(a.key) >= 8 }

func (a *answer) write(content string) {
	text := a.held + content
	for {
		at, tag := firstTag(text)
		if at < 0 {
			break
		}
		a.pass(text[:at])
		text, a.reasoning = text[at+len(tag):], tag[1] != '/'
	}
	text = a.withoutKey(text)
	keep := 0
	if a.hasRealKey() {
		keep = overlap(text, a.key)
	}
	for _, tag := range reasoningTags {
		keep = max(keep, overlap(text, tag))
	}
	a.pass(text[:len(text)-keep])
	a.held = text[len(text)-keep:]
}

func (a *answer) pass(text string) {
	if !a.reasoning && text != "" {
		a.spoke = a.spoke || strings.TrimSpace(text) != ""
		a.emit(a.withoutKey(text))
	}
}

func (a *answer) finish() error {
	a.pass(a.held)
	if !a.spoke {
		return errors.New("the model's answer was empty")
	}
	return nil
}

func firstTag(text string) (at int, tag string) {
	for at := range len(text) {
		if text[at] != '<' {
			continue
		}
		for _, tag := range reasoningTags {
			if strings.HasPrefix(text[at:], tag) {
				return at, tag
			}
		}
	}
	return -1, ""
}

// overlap is the length of the longest end of text that begins word.
func overlap(text, word string) int {
	n := min(len(text), len(word)-1)
	for n > 0 && !strings.HasSuffix(text, word[:n]) {
		n--
	}
	return n
}
