package llm

import (
	"errors"
	"strings"
)

const hiddenKey = "[secret api_key]"

var reasoningTags = []string{"<think>", "</think>", "<thinking>", "</thinking>"}

// opening is how a model's content begins. Some chat templates end the prompt
// with <think>, so the content is reasoning up to a closing tag, and nothing
// marks it as such before then.
type opening int32

const (
	opensUnknown opening = iota
	opensWithAnswer
	opensWithReasoning
)

var errReasoningShown = errors.New("the model began with reasoning that it had not marked; ask again")

// answer passes on a model's content without its reasoning and without the key.
// Either may be split between chunks, so what could begin one is held back.
type answer struct {
	key  string
	emit func(string)
	// expected is how the model's earlier content began, and found how this did.
	expected, found opening

	partial string
	// undecided is text that a closing tag may yet show to be reasoning.
	undecided strings.Builder
	inTags    bool
	emitted   bool
}

// withoutKey leaves alone the short placeholders, such as "ollama", that local servers are given.
func (a *answer) withoutKey(text string) string {
	if !a.hasRealKey() {
		return text
	}
	return strings.ReplaceAll(text, a.key, hiddenKey)
}

func (a *answer) hasRealKey() bool { return len(a.key) >= 8 }

// reasoningIsMarked notes that reasoning came in a field or tag of its own
// before any other text, so that the content outside tags is the answer.
func (a *answer) reasoningIsMarked() {
	if a.found == opensUnknown && !a.emitted && strings.TrimSpace(a.undecided.String()) == "" {
		a.found = opensWithAnswer
		a.undecided.Reset()
	}
}

func (a *answer) write(content string) error {
	text := a.partial + content
	for at, tag := firstTag(text); at >= 0; at, tag = firstTag(text) {
		a.pass(text[:at])
		closes := tag[1] == '/'
		switch {
		case !closes:
			a.reasoningIsMarked()
		case !a.inTags && a.found == opensUnknown:
			a.found = opensWithReasoning
			a.undecided.Reset()
			if a.emitted {
				return errReasoningShown
			}
		}
		text, a.inTags = text[at+len(tag):], !closes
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
	a.partial = text[len(text)-keep:]
	return nil
}

func (a *answer) pass(text string) {
	switch {
	case a.inTags || text == "":
	case a.found == opensUnknown && a.expected != opensWithAnswer:
		a.undecided.WriteString(text)
	default:
		a.emitted = a.emitted || strings.TrimSpace(text) != ""
		a.emit(a.withoutKey(text))
	}
}

// finish passes on what was held back, once the content has come to its end.
func (a *answer) finish() error {
	if a.found == opensUnknown {
		a.found = opensWithAnswer
	}
	if a.inTags {
		a.partial, a.inTags = "", false
	}
	if a.pass(a.undecided.String() + a.partial); !a.emitted {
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
