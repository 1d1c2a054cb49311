package match

import (
	"math/bits"
	"slices"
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
func (w *word) isPlain() bool { return w.parts != 0 && !w.quoted && !w.path && !w.isNumber() }

// isSpecificVerb leaves out verbs such as "make" and "put", which fit any action.
func (w *word) isSpecificVerb() bool { return w.isVerb() && !w.is(lightVerb) }

// sentence is a text as words.
type sentence struct {
	text      string
	words     []*word
	truncated bool
	// question is set if the text ends in a question mark.
	question bool
}

var (
	noWord  word
	noEntry entry
)

// at returns word i, or an empty word where there is none.
func (s *sentence) at(i int) *word {
	if i < 0 || i >= len(s.words) {
		return &noWord
	}
	return s.words[i]
}

// after returns the position after the term that starts at word i, not counting a detached particle.
func (s *sentence) after(i int) int {
	next := i + 1
	for s.at(i).parts.has(next) {
		next++
	}
	return next
}

// with returns the words of m whose terms have any of the classes.
func (s *sentence) with(m mask, c class) (found mask) {
	for i, w := range s.words {
		if m>>i&1 != 0 && w.class&c != 0 {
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

// read groups a message's tokens into words and gives them their meanings. Typos are mended if mend is set.
func (x *Index) read(m *english.Message, mend bool) *sentence {
	s := &sentence{text: m.Text, words: make([]*word, 0, min(len(m.Words), maxWords))}
	for i := 0; i < len(m.Words); {
		if m.Words[i].Shape == english.Emoji {
			i++
			continue
		}
		if s.truncated = len(s.words) == maxWords; s.truncated {
			break
		}
		w := x.nextWord(m, i)
		s.words, i = append(s.words, w), w.lastToken+1
	}
	if n := len(s.words); n > 0 {
		s.question = strings.Contains(fold.String(m.Text[s.words[n-1].end:]), "?")
	}
	s.joinNumbers()
	for i := range s.words {
		if w := s.words[i]; mend && !w.quoted && !w.path && !w.isNumber() {
			x.mend(w)
		}
	}
	for i := 0; i < len(s.words); i = s.after(i) {
		if x.lexicon.tag(s, i); mend {
			x.joinCompound(s, i)
		}
	}
	x.lexicon.joinParticles(s)
	x.lexicon.joinBin(s)
	return s
}

// nextWord reads the word that starts at token i.
func (x *Index) nextWord(m *english.Message, i int) *word {
	token := &m.Words[i]
	w := &word{start: int(token.Start), end: int(token.End), firstToken: i, lastToken: i, gap: token.Gap, quoted: token.Quoted}
	if w.quoted {
		w.start, w.end = quotation(m.Text, w.start, quotedEnd(m, i))
	} else if start, end := chunk(m.Text, w.start, w.end); looksLikePath(m.Text[start:end]) {
		w.start, w.end, w.path = start, end, true
	}
	for w.lastToken+1 < len(m.Words) && int(m.Words[w.lastToken+1].Start) < w.end {
		w.lastToken++
	}
	w.typed = m.Text[w.start:w.end]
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
	return w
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
	if dot < 0 || dot == len(text)-1 || strings.Contains(text, "..") || strings.EqualFold(text[max(dot-1, 0):], "a.m") || strings.EqualFold(text[max(dot-1, 0):], "p.m") {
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

// mend respells a word that nothing knows, by the registry's words first.
func (x *Index) mend(w *word) {
	key := hashOn(hashSeed, w.stem)
	if len(w.text) < minRepaired-1 || x.postings[key] != nil || x.lexicon.terms[key] != nil {
		return
	}
	if _, known := x.lexicon.grammar[hashOn(hashOn(hashSeed, " "), w.text)]; known {
		return
	}
	meant := x.speller.repair(w.text)
	if meant == "" && len(w.text) >= minRepaired {
		meant = x.lexicon.speller.repair(w.text)
	}
	if meant != "" {
		w.text, w.stem = meant, x.lexicon.stem(meant)
	}
}

// joinCompound reads "door bell" as one term where the registry has "doorbell".
func (x *Index) joinCompound(s *sentence, i int) {
	w, next := s.words[i], s.at(i+1)
	if !w.isPlain() || w.class != 0 || w.parts.count() > 1 || next.gap != english.NoGap || len(next.text) < 3 || !isLetters(next.text) {
		return
	}
	if key := hashOn(hashOn(hashSeed, w.text), next.stem); x.postings[key] != nil {
		w.meaning, w.parts = x.lexicon.term(key), span(i, i+2)
	}
}

// joinBin reads "put it in the bin" as "delete it".
func (l *lexicon) joinBin(s *sentence) {
	verb := slices.IndexFunc(s.words, func(w *word) bool { return w.means(toMove | toAdd | toSend) })
	for i := verb + 3; verb >= 0 && i < len(s.words); i++ {
		if w := s.words[i]; w.means(aBin) && s.words[i-1].text == "the" && s.words[i-2].is(preposition) && s.words[i-2].text != "from" &&
			s.words[i-2].parts.count() == 1 && (i+1 == len(s.words) || s.words[i+1].is(courtesy)) {
			v := s.words[verb]
			v.meaning, v.class, v.parts = l.meaningOf("delete"), 0, v.parts|w.parts
			w.meaning, w.parts = meaning{}, 0
		}
	}
}

// tag gives word i the longest term that starts with it.
func (l *lexicon) tag(s *sentence, i int) {
	w := s.words[i]
	w.key, w.parts = hashOn(hashSeed, w.stem), span(i, i+1)
	if w.path && strings.Contains(w.text, "@") {
		address := l.meaningOf("mailto")
		w.senses, w.filter = address.senses, address.filter
	}
	if !w.isPlain() {
		return
	}
	grammar, grammarEnd := longest(l.grammar, s, i, func(key uint64, w *word) uint64 { return hashOn(hashOn(key, " "), w.text) })
	term, termEnd := longest(l.terms, s, i, func(key uint64, w *word) uint64 { return hashOn(key, w.stem) })
	switch {
	case termEnd > grammarEnd:
		w.meaning, w.class, w.parts = term.meaning, grammar.class&(negation|wh|subject), span(i, termEnd)
		if w.means(toCarryOut) {
			w.class |= lightVerb
		}
	case grammarEnd > i:
		w.class, w.parts = grammar.class, span(i, grammarEnd)
		if termEnd == grammarEnd && (termEnd > i+1 || w.is(particle|lightVerb|timing|again|watching|outcome|speech)) {
			w.meaning = term.meaning
		} else if !w.is(particle | lightVerb | timing) {
			w.key = 0 // so that "not" is not "note"
		}
	}
}

// longest returns the longest term of a list that starts at word i, and where it ends.
func longest(list map[uint64]*entry, s *sentence, i int, extend func(uint64, *word) uint64) (found *entry, end int) {
	key := uint64(hashSeed)
	found = &noEntry
	for j := i; j < len(s.words) && (j == i || s.words[j].gap == english.NoGap && !s.words[j].quoted); j++ {
		key = extend(key, s.words[j])
		e := list[key]
		if e != nil && (e.class != 0 || e.senses != nil) {
			found, end = e, j+1
		}
		if e == nil || !e.prefix {
			break
		}
	}
	return found, max(end, i)
}

// joinParticles gives the verb of "shut the server down" the meaning of "shut down",
// and tells the "on" of "lights on" from that of "on the list".
func (l *lexicon) joinParticles(s *sentence) {
	verb, switched := -1, false
	for i := range s.words {
		w, next := s.words[i], s.at(i+1)
		if w.gap != english.NoGap || w.is(joiner|because) {
			verb = -1
		}
		if !w.is(particle) {
			if verb < 0 && w.isPlain() && w.parts.count() == 1 && (w.isVerb() || w.is(lightVerb)) && !s.at(i-1).is(determiner) {
				verb = i
			}
			continue
		}
		final := next == &noWord || next.gap != english.NoGap || next.is(empty&^(determiner|pronoun)|because|condition|timing|alternative|particle|subject)
		if v := s.at(verb); verb >= 0 && (final && next.text != "to" || w.text == "off" || w.text == "back" && final) {
			if phrasal := l.term(hashOn(v.key, w.stem)); phrasal.senses != nil {
				v.meaning, v.class, v.parts = phrasal, 0, v.parts|w.parts
				w.meaning, w.class, w.parts, verb = meaning{}, 0, 0, -1
				continue
			}
		}
		switching := s.at(verb).means(toSwitch)
		if w.is(preposition) && (!final || next.is(timing)) && (!switching || switched) && (verb >= 0 || !final) {
			w.meaning, w.class = meaning{}, preposition
		} else {
			w.class, switched = particle, true
		}
	}
}
