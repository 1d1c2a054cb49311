package english

// Shape is what kind of token a word is.
type Shape uint8

// The shapes.
const (
	Plain   Shape = iota
	Number        // starts with a digit
	Literal       // a path, file name, address or variable
	Mention       // @luna
	Emoji
	Foreign // written in another script
)

// Gap is the strongest punctuation between two words.
type Gap uint8

// The gaps, weakest first.
const (
	NoGap Gap = iota
	Comma     // also a colon, dash or bracket
	Stop      // the end of a sentence or line
	QuestionMark
)

// Word is one token of a message.
type Word struct {
	Hash uint64 // of the folded letters
	Stem uint64 // of the same without inflection
	Role Role   // of the longest term that starts here
	Verb Role   // the action roles of the stem: "deleting" has those of "delete"
	// Start and End are byte offsets in the text as typed.
	Start, End int32
	from, to   int32 // offsets in Message.letters
	Span       int32 // how many words that term has
	Concepts   [2]Concept
	Shape      Shape
	Gap        Gap // before the word
	Quoted     bool
	Misspelt   bool // Stem, Verb and Concepts are those of the word that was meant
}

// Is reports whether the word has any of the roles.
func (w *Word) Is(roles Role) bool { return w.Role&roles != 0 }

// Message is an analysed text.
type Message struct {
	Text    string
	Words   []Word
	Clauses []Clause
	letters []byte
	lastGap Gap // after the last word
}

// Letters returns the folded spelling of a word.
func (m *Message) Letters(w *Word) []byte { return m.letters[w.from:w.to] }

// Term returns the folded spelling of count words from word i on.
func (m *Message) Term(i, count int) string {
	first, last := &m.Words[i], &m.Words[i+count-1]
	folded, typed := m.letters[first.from:last.to], m.Text[first.Start:last.End]
	if string(folded) == typed || first.Shape == Emoji || first.Shape == Foreign {
		return typed
	}
	return string(folded)
}

// IsTitled reports whether a word is typed with a capital and ends in lower case.
func (m *Message) IsTitled(w *Word) bool { return m.Text[w.Start] < 'a' && m.Text[w.End-1] >= 'a' }

// Hyphenated reports whether a word is part of a name such as do-not-delete.
func (m *Message) Hyphenated(w *Word) bool {
	joins := func(hyphen, other int32) bool {
		return other >= 0 && int(other) < len(m.Text) && m.Text[hyphen] == '-' && (isLetter(m.Text[other]|0x20) || isDigit(m.Text[other]))
	}
	return joins(w.Start-1, w.Start-2) || joins(w.End, w.End+1)
}

// gapBefore is the gap before word i, which may be one past the last.
func (m *Message) gapBefore(i int) Gap {
	if i < len(m.Words) {
		return m.Words[i].Gap
	}
	return m.lastGap
}

const (
	hashSeed       = 0xcbf29ce484222325
	hashMultiplier = 0x9e3779b97f4a7c15
)

// Pair is the hash of two hashes in order.
func Pair(a, b uint64) uint64 { return ((a>>29 | a<<35) ^ b) * hashMultiplier }

// StemOf returns the Stem of a word in lower case.
func StemOf(word string) uint64 {
	_, stem := hashes([]byte(word))
	return stem
}

// hashes returns the hash of a word and of its stem.
func hashes(letters []byte) (word, stem uint64) {
	cut := stemLength(letters)
	stem = hashOn(hashSeed, letters[:cut])
	return hashOn(stem, letters[cut:]), stem
}

func hashOn(hash uint64, letters []byte) uint64 {
	for _, c := range letters {
		hash = (hash>>7 ^ hash ^ uint64(c)) * hashMultiplier
	}
	return hash
}

// stemLength is how much of a word its inflections share: "polic" of policy
// and policies, "delet" of delete and deleting, "stop" of stops and stopped.
func stemLength(w []byte) int {
	n := len(w)
	if n <= 3 {
		return n
	}
	if w[n-1] == 's' && w[n-2] != 's' && w[n-2] != 'u' {
		n--
	}
	switch {
	case n > 5 && w[n-3] == 'i' && w[n-2] == 'n' && w[n-1] == 'g':
		n -= 3
	case n > 4 && w[n-2] == 'e' && w[n-1] == 'd' && w[n-3] != 'e':
		n -= 2
	case n > 3 && w[n-1] == 'e':
		n--
	}
	if n > 3 && (w[n-1] == 'y' || w[n-1] == 'i' || w[n-1] == w[n-2]) {
		n--
	}
	return n
}
