package match

import (
	"math/bits"
	"strings"

	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/fold"
)

// maxWords is how many words of a message are read. A longer one stages nothing.
const maxWords = 64

// mask is a set of words, by position.
type mask uint64

func span(from, to int) mask { return mask(1)<<max(to, from) - mask(1)<<from }

func (m mask) has(i int) bool { return i >= 0 && m>>i&1 != 0 }
func (m mask) first() int     { return bits.TrailingZeros64(uint64(m)) }
func (m mask) end() int       { return bits.Len64(uint64(m)) }
func (m mask) count() int     { return bits.OnesCount64(uint64(m)) }

var allPositions = func() (all [maxWords]int) {
	for i := range all {
		all[i] = i
	}
	return all
}()

// positions lists the words in order. It allocates only if there are gaps between them.
func (m mask) positions() []int {
	if m == 0 {
		return nil
	}
	from, to := bits.TrailingZeros64(uint64(m)), bits.Len64(uint64(m))
	if bits.OnesCount64(uint64(m)) == to-from {
		return allPositions[from:to]
	}
	list := make([]int, 0, to-from)
	for ; m != 0; m &= m - 1 {
		list = append(list, bits.TrailingZeros64(uint64(m)))
	}
	return list
}

// word is one token, or a whole path, number or quotation.
type word struct {
	// meaning and class are those of the longest term that starts here.
	meaning
	class class
	// parts are the words of that term; it is empty for all but the first of them.
	parts mask

	text, stem string // folded
	typed      string
	start, end int // in the text as typed
	// firstToken and lastToken are positions in the english.Message.
	firstToken, lastToken int
	gap                   english.Gap
	quoted, path          bool
	number                quantity
}

func (w *word) is(c class) bool { return w.class&c != 0 }
func (w *word) isNumber() bool  { return w.number.digits != "" }

// isPlain reports whether a word is neither data nor the tail of a longer term.
func (w *word) isPlain() bool { return w.parts != 0 && !w.quoted && !w.path && w.number.digits == "" }

// isSpecificVerb leaves out verbs such as "make" and "put", which fit any action.
func (w *word) isSpecificVerb() bool { return w.tags&anyVerb != 0 && w.class&lightVerb == 0 }

// sentence is a text as words.
type sentence struct {
	text      string
	words     []*word
	truncated bool
	// question is set if the text ends in a question mark.
	question bool
	// work is nil unless the text is a message.
	work *workspace

	// classes and tags are those of all its words.
	classes class
	tags    tags
	// times are the words that may be part of a time.
	numbers, times mask
	// hasData is set if it has a path or a quotation.
	hasData, saysFile bool
}

var (
	noWord  word
	noEntry entry
)

// at returns word i, or an empty word where there is none.
func (s *sentence) at(i int) *word {
	if uint(i) >= uint(len(s.words)) {
		return &noWord
	}
	return s.words[i]
}

// after returns the position after the term that starts at word i, not counting a detached particle.
func (s *sentence) after(i int) int {
	next := i + 1
	if uint(i) >= uint(len(s.words)) {
		return next
	}
	return next + bits.TrailingZeros64(^uint64(s.words[i].parts>>uint(next)))
}

// with returns the words of m whose terms have any of the classes.
func (s *sentence) with(m mask, c class) (found mask) {
	if s.classes&c == 0 {
		return 0
	}
	for m &= 1<<uint(len(s.words)) - 1; m != 0; m &= m - 1 {
		if w := s.words[bits.TrailingZeros64(uint64(m))]; w.class&c != 0 {
			found |= w.parts
		}
	}
	return found
}

// typed returns the text from the first word of m to its last.
func (s *sentence) typed(m mask) string {
	if m.count() == 1 {
		return s.words[m.first()].typed
	}
	return s.text[s.words[m.first()].start:s.words[m.end()-1].end]
}

// spell returns the words of m alone.
func (s *sentence) spell(m mask) string {
	var words []string
	for _, i := range m.positions() {
		words = append(words, s.words[i].typed)
	}
	return strings.Join(words, " ")
}

// read groups a message's tokens into the words of s, which it keeps in all, and
// gives them their meanings. Typos are mended if mend is set.
func (x *Index) read(s *sentence, all []word, m *english.Message, mend bool) {
	s.text = m.Text
	pathless := strings.IndexByte(s.text, '/') < 0 && strings.IndexByte(strings.TrimSuffix(s.text, "."), '.') < 0
	for i := 0; i < len(m.Words); {
		if m.Words[i].Shape == english.Emoji {
			i++
			continue
		}
		if s.truncated = len(s.words) == maxWords; s.truncated {
			break
		}
		w := &all[len(s.words)]
		x.nextWord(w, m, i, pathless)
		s.words, i = append(s.words, w), w.lastToken+1
	}
	if n := len(s.words); n > 0 {
		tail := m.Text[s.words[n-1].end:]
		s.question = tail == "?" || tail != "" && strings.Contains(fold.String(tail), "?")
	}
	s.joinNumbers()
	for i := range s.words {
		if w := s.words[i]; mend && !w.quoted && !w.path && w.number.digits == "" {
			x.mend(w)
		}
	}
	for i := 0; i < len(s.words); i = s.after(i) {
		if x.lexicon.tag(s, i); mend {
			x.joinCompound(s, i)
		}
	}
	s.survey()
	if s.classes&particle != 0 || s.tags&aBin != 0 {
		x.lexicon.joinParticles(s)
		x.lexicon.joinBin(s)
		s.survey()
	}
}

// survey notes what kinds of word the sentence has, so that each fit can skip the steps that would find nothing.
func (s *sentence) survey() {
	s.classes, s.tags, s.numbers, s.times, s.hasData, s.saysFile = 0, 0, 0, 0, false, false
	for i, w := range s.words {
		s.classes, s.tags = s.classes|w.class, s.tags|w.tags
		s.hasData = s.hasData || w.path || w.quoted
		if w.number.digits != "" {
			s.numbers |= 1 << i
		}
		if w.class&timing != 0 {
			s.times |= 1 << i
		}
		switch w.text {
		case "every", "each", "other":
			s.times |= 2 << i
		case "file":
			s.saysFile = true
		}
	}
	s.times |= s.numbers
}

// nextWord reads the word that starts at token i into w.
func (x *Index) nextWord(w *word, m *english.Message, i int, pathless bool) {
	text, token := m.Text, &m.Words[i]
	w.start, w.end, w.firstToken, w.lastToken, w.gap, w.quoted = int(token.Start), int(token.End), i, i, token.Gap, token.Quoted
	if i > 0 && w.gap == english.NoGap && text[m.Words[i-1].End:w.start] != " " && strings.ContainsAny(text[m.Words[i-1].End:w.start], ",&") {
		w.gap = english.Comma // the reader drops it before a last word that it takes for a name
	}
	if w.quoted {
		w.start, w.end = quotation(text, w.start, quotedEnd(m, i))
	} else if !pathless {
		if start, end := chunk(text, w.start, w.end); looksLikePath(text[start:end]) {
			w.start, w.end, w.path = start, end, true
		}
	}
	for w.lastToken+1 < len(m.Words) && int(m.Words[w.lastToken+1].Start) < w.end {
		w.lastToken++
	}
	w.typed = text[w.start:w.end]
	if w.text = w.typed; w.lastToken > i || string(m.Letters(token)) != w.typed {
		w.text = string(m.Letters(token))
	}
	if (w.text == "were" || w.text == "well") && len(w.typed) > len(w.text) { // they are other words without the apostrophe
		w.text = "we'" + w.text[2:]
	}
	if w.stem = x.lexicon.stem(w.text); w.quoted || w.path || token.Shape == english.Literal {
		w.text = fold.String(w.typed[:min(len(w.typed), 256)])
		w.stem = x.lexicon.joinedStems(w.text)
	}
}

const quoteMarks = "\"“”„«»`"

// quotedEnd returns where the last token of the quotation that holds token i ends.
func quotedEnd(m *english.Message, i int) int {
	for i+1 < len(m.Words) && m.Words[i+1].Quoted && !strings.ContainsAny(m.Text[m.Words[i].End:m.Words[i+1].Start], quoteMarks) {
		i++
	}
	return int(m.Words[i].End)
}

// quotation widens quoted words to all that is between their quotation marks.
func quotation(text string, start, end int) (int, int) {
	const marks = quoteMarks + "'‘’"
	before := strings.TrimRightFunc(text[:start], func(r rune) bool { return !strings.ContainsRune(marks, r) })
	if closing := strings.IndexAny(text[end:], marks); before != "" && closing >= 0 {
		return len(before), end + closing
	}
	return start, end
}

// chunk widens a token to the spaces around it, less the sentence's own punctuation.
func chunk(text string, start, end int) (int, int) {
	const longest = 4096
	from, to := start, end
	for from > 0 && text[from-1] > ' ' && start-from < longest {
		from--
	}
	for to < len(text) && text[to] > ' ' && to-end < longest {
		to++
	}
	from = start - len(strings.TrimLeft(text[from:start], "(<[`"))
	return from, end + len(strings.TrimRight(text[end:to], ".,;:!?)>]`"))
}

// looksLikePath also takes addresses and host names, which are data in the same way.
func looksLikePath(text string) bool {
	if strings.Contains(text, "/") {
		return text != "on/off" && text != "off/on" && text != "and/or"
	}
	dot := strings.LastIndexByte(text, '.')
	if dot < 0 || dot == len(text)-1 || strings.Contains(text, "..") || strings.EqualFold(text[max(dot-1, 0):], "a.m") ||
		strings.EqualFold(text[max(dot-1, 0):], "p.m") {
		return false
	}
	return isLetter(text[dot+1]) || strings.Count(text, ".") > 1 || text[dot+1:] == "7z"
}

// joinedStems runs together the stems of a name's parts, so that living_room is "living rooms".
func (l *lexicon) joinedStems(folded string) string {
	var joined strings.Builder
	for _, part := range nameParts(folded) {
		joined.WriteString(l.stem(part))
	}
	return joined.String()
}

func nameParts(folded string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(folded, "'", ""), func(r rune) bool { return !isLetter(byte(r)) && !isDigit(byte(r)) })
}
