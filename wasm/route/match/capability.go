package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/fold"
)

// How much a word says of a capability, by where it stands, in per cent.
const (
	inName      = 100
	inSummary   = 88 // the first sentence of the description
	inParameter = 55 // a parameter's name, or the name of a tool's server
	inDetail    = 30
)

// capability is a signature, analysed.
type capability struct {
	*card.Signature
	features   []*feature
	parameters []*parameter
	// summary is the first sentence of the description.
	summary string
	// generic is set if its verbs only set a thing or set it going, so that "put" or "make" asks for it too.
	generic   bool
	takesPath bool
	// verbTags are those of its verbs, and mainTags those of its name and summary.
	verbTags, mainTags tags
	// order lists its parameters, the required ones first.
	order []int
	// texts lists its parameters of free text. Optional ones count only if none is required.
	texts               []int
	hasValues, hasFlags bool
}

// feature is one term of a capability's name or description.
type feature struct {
	meaning
	text   string
	weight int
	verb   bool
	light  bool
	// object marks what the capability acts on, as against where or with what.
	object bool
}

type parameter struct {
	*card.Parameter
	names    []meaning
	nameTags tags
	values   []*value
	unit     string
	// initials has a bit for the first letter of each value, and filter for their concepts. They spare most comparisons.
	initials, filter uint64
	hasParts         bool
	// file and folder say which of the two a path has to be, if only one.
	file, folder bool
}

// value is a listed value.
type value struct {
	// meaning has senses only if the value is one term.
	meaning
	text string
	// joined is the value without its separators: "homeassistant".
	joined    string
	joinedKey uint64
	parts     []valuePart
}

type valuePart struct {
	key  uint64
	text string
}

// isAction reports whether the value says what to do, as "off" and "unlock" do.
func (v *value) isAction() bool { return v.isVerb() && !v.isNoun() }

func (p *parameter) isNamed(t tags) bool { return p.nameTags&t != 0 }

func (p *parameter) isNumeric() bool {
	return p.Type == card.IntegerValue || p.Type == card.NumberValue
}

func (c *capability) does(t tags) bool     { return c.verbTags&t != 0 }
func (c *capability) concerns(t tags) bool { return c.mainTags&t != 0 }

// analyse reads a text of the registry. The tools of one server repeat theirs.
func (x *Index) analyse(text string) *sentence {
	s := x.analysed[text]
	if s == nil {
		m := x.reader.Read(text)
		s = new(sentence)
		x.read(s, make([]word, min(len(m.Words), maxWords)), m, false)
		x.analysed[text] = s
	}
	return s
}

func (x *Index) describe(c *capability, signature *card.Signature) {
	c.Signature, c.summary = signature, signature.Description
	if end := strings.Index(c.summary, ". "); end > 0 {
		c.summary = c.summary[:end]
	}
	c.summary = strings.TrimSuffix(c.summary, ".")
	c.addSummary(x.analyse(strings.ReplaceAll(c.summary, "/", " or ")))
	dot := strings.LastIndexByte(c.Name, '.')
	described := len(c.features)
	c.addName(x.analyse(spaced(c.Name[dot+1:])))
	c.generic = !slices.ContainsFunc(c.features, func(f *feature) bool {
		// The "scale" of workers_scale adds nothing to "Set the number of workers", but an "off" would.
		named := slices.IndexFunc(c.features, func(other *feature) bool { return other.key == f.key }) >= described && c.features[0].light
		return f.verb && !f.light && !f.means(enacting) && !f.means(toEnable|toPlay|toInstall) && (!named || f.means(anyOpposed))
	})
	c.addWords(x.analyse(spaced(c.Name[:dot+1])), inParameter)
	c.addWords(x.analyse(c.Description[len(c.summary):]), inDetail)
	if c.does(toStart) && c.concerns(aMedium) { // to start one is to play it
		c.add(&word{meaning: x.lexicon.meaningOf("play"), text: "play"}, feature{weight: inSummary, verb: true})
	}
	for i := range signature.Parameters {
		c.parameters = append(c.parameters, x.describeParameter(c, &signature.Parameters[i]))
	}
	for _, required := range []bool{true, false} {
		for i, p := range c.parameters {
			if p.Required == required {
				c.order = append(c.order, i)
			}
		}
	}
	required := slices.ContainsFunc(c.parameters, func(p *parameter) bool {
		return p.Required && p.values == nil && (p.Type == card.TextValue || p.Type == card.PathValue)
	})
	for i, p := range c.parameters {
		if p.Type == card.TextValue && p.values == nil && (p.Required || !required) && !p.isNamed(aTime) {
			c.texts = append(c.texts, i)
		}
		c.hasValues, c.hasFlags = c.hasValues || p.values != nil, c.hasFlags || p.Type == card.BooleanValue && !p.Required
	}
}

// enacting are the verbs that only carry out what their object names: "start a backup".
const enacting = toStart | toCreate | toSend | toBook

// addSummary takes the first word for the verb, with any that "or" and "and" add to it.
func (c *capability) addSummary(s *sentence) {
	object, previous := true, -1
	for i := range s.words {
		w := s.words[i]
		if w.is(preposition|wh|condition|negation) || w.gap != english.NoGap && !w.isVerb() {
			object = previous < 0
		}
		if w.key == 0 || w.parts == 0 {
			continue
		}
		next := s.at(s.after(i))
		leads := previous < 0 && !s.at(i-1).is(determiner) && (w.isVerb() || w.is(lightVerb) || next.is(determiner))
		listed := previous >= 0 && (s.at(i-1).is(joiner|alternative) || w.gap != english.NoGap) &&
			(c.features[len(c.features)-1].verb || next.is(determiner|pronoun|subject))
		comparative := !w.isNoun() && strings.HasSuffix(w.text, "er") // "make it brighter"
		verb := leads || w.is(particle) || w.isVerb() && (listed || comparative)
		c.add(w, feature{weight: inSummary, verb: verb, object: !verb && object})
		object, previous = object || verb, i
	}
}

// addName takes a word of the name for a verb unless the description has it as a noun.
func (c *capability) addName(s *sentence) {
	described := slices.ContainsFunc(c.features, func(f *feature) bool { return f.verb })
	sole := !slices.ContainsFunc(s.words, func(w *word) bool { return w.is(lightVerb) || w.isVerb() && !w.isNoun() })
	for i := range s.words {
		w := s.words[i]
		if w.text == "on" { // a name has no prepositions
			w.meaning, w.class = loadLexicon().meaningOf("on"), particle
		}
		if w.key == 0 || w.parts == 0 {
			continue
		}
		verb := w.is(lightVerb) || w.isVerb() && (!w.isNoun() || !described ||
			sole && w.means(anyActivity) && !c.features[0].light && !c.does(negative))
		c.add(w, feature{weight: inName, verb: verb, object: !verb})
	}
}

func (c *capability) addWords(s *sentence, weight int) {
	for i := range s.words {
		if w := s.words[i]; w.key != 0 && w.parts != 0 && !w.is(lightVerb|particle) {
			c.add(w, feature{weight: weight})
		}
	}
}

// add keeps the senses that suit the feature's part of speech. A word that is there already keeps its part.
func (c *capability) add(w *word, f feature) {
	if at := slices.IndexFunc(c.features, func(old *feature) bool { return old.key == w.key }); at >= 0 {
		old := c.features[at]
		if f.verb && !old.verb && !w.isNoun() { // "Mark a song as liked" in song_like
			old.verb, old.object = true, false
		}
		old.weight, old.object = max(old.weight, f.weight), old.object || f.object && !old.verb
		c.addTags(old)
		return
	}
	f.key, f.text, f.light = w.key, w.text, w.is(lightVerb)
	// A verb that names a group has that meaning alone: to "dump" a database is not to throw it away.
	own := slices.IndexFunc(w.senses, func(s sense) bool { return s.verb && slices.Contains(s.stems, w.key) })
	for i, s := range w.senses {
		if s.tags&(aContent|aSource|aDestination|aDeed|aGreeting) != 0 { // these group parameters' names, not synonyms
			continue
		}
		s.hint = s.hint || own >= 0 && i != own && s.verb && (f.verb || !s.noun)
		if f.verb && s.verb && (!f.light || !s.hint) || !f.verb && (s.noun || !w.isNoun() && !s.hint) {
			f.addSense(s)
		}
	}
	c.features = append(c.features, &f)
	c.addTags(&f)
}

func (c *capability) addTags(f *feature) {
	if f.verb {
		c.verbTags |= f.tags
	}
	if f.weight >= inSummary && !f.light {
		c.mainTags |= f.tags
	}
}

func (x *Index) describeParameter(c *capability, described *card.Parameter) *parameter {
	p := &parameter{Parameter: described}
	name, description := x.analyse(spaced(p.Name)), x.analyse(p.Description)
	for _, w := range name.words {
		if w.key != 0 {
			p.names = append(p.names, w.meaning)
		}
	}
	if p.Name == "when" || p.Name == "at" {
		p.names = append(p.names, x.lexicon.meaningOf("time"))
	}
	for i := range p.names {
		p.nameTags |= p.names[i].tags
	}
	c.addWords(name, inParameter)
	if p.Type == card.PathValue {
		c.takesPath = true
		p.file, p.folder = p.isNamed(aFile) || description.at(1).means(aFile), p.isNamed(aFolder) || description.at(1).means(aFolder)
		if !p.file && !p.folder && len(c.Parameters) == 1 {
			p.file, p.folder = !c.concerns(aFolder), c.does(toShow) && c.concerns(aFolder)
		}
		return p
	}
	c.addWords(description, inDetail)
	if p.isNumeric() {
		p.unit = unitOf(name, description)
		if p.unit == "" && p.isNamed(aDuration) {
			p.unit = unitOf(x.analyse(c.summary))
		}
	}
	for _, text := range p.Values {
		p.values = append(p.values, x.describeValue(text, text))
	}
	if p.Type == card.BooleanValue && p.Required {
		on, off := "on", "off"
		if len(p.names) == 1 && p.names[0].isVerb() && !p.names[0].means(toEnable|toStart) { // muted, locked
			on, off = p.Name, "un"+p.Name
		}
		p.values = []*value{x.describeValue("true", on), x.describeValue("false", off)}
	}
	for _, v := range p.values {
		if v.joined != "" {
			p.initials |= 1<<(v.joined[0]&63) | 1<<(x.lexicon.stem(v.joined)[0]&63)
		}
		p.filter, p.hasParts = p.filter|v.filter, p.hasParts || v.parts != nil
	}
	return p
}

func unitOf(texts ...*sentence) string {
	for _, s := range texts {
		for _, w := range s.words {
			if len(w.text) > 2 && units[w.text] != "" {
				return units[w.text]
			}
		}
	}
	return ""
}

func (x *Index) describeValue(text, words string) *value {
	parts := nameParts(fold.String(spaced(words)))
	v := &value{text: text, joined: strings.Join(parts, "")}
	v.key, v.joinedKey = hashSeed, hashOn(hashSeed, x.lexicon.stem(v.joined))
	for _, part := range parts {
		stem := x.lexicon.stem(part)
		if v.key = hashOn(v.key, stem); len(parts) > 1 {
			v.parts = append(v.parts, valuePart{hashOn(hashSeed, stem), part})
		}
	}
	v.meaning = x.lexicon.term(v.key)
	if len(parts) == 2 && (parts[0] == "turn" || parts[0] == "switch") {
		key := v.key
		v.meaning = x.lexicon.term(v.parts[1].key)
		v.key = key
	}
	return v
}

// spaced writes a name such as files.readTextFile or service_restart as words.
func spaced(name string) string {
	var words strings.Builder
	for i := range len(name) {
		c := name[i]
		if c == '_' || c == '-' || c == '.' && (i+1 == len(name) || !isDigit(name[i+1])) {
			c = ' '
		}
		if i > 0 && c-'A' < 26 && (name[i-1]-'a' < 26 || i+2 < len(name) && name[i-1]-'A' < 26 && name[i+1]-'a' < 26) {
			words.WriteByte(' ')
		}
		words.WriteByte(c)
	}
	return words.String()
}
