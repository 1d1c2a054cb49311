package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ancientos/ancient/build/train/corpus"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
	"github.com/ancientos/ancient/wasm/route/query"
)

const readingEpochs = 12

// emphasis multiplies the sentences of the kinds that have few templates.
var emphasis = map[string]int{"state": 2, "health": 1, "ellipsis": 3, "order": 1, "greeting": 1, "look": 1}

// sentences is how many an epoch makes of a template: more if it has more alternatives.
func (t template) sentences() int {
	return (10 + 2*strings.Count(t.text, "|") + 2*strings.Count(t.text, "$")) * (1 + emphasis[t.labels[0]])
}

// labelsOf gives the reading of a written sentence. Several kinds mean that any would do.
func labelsOf(s *corpus.Sentence, m *english.Message) string {
	switch intent := s.Want[0]; {
	case s.Reading != "":
		return s.Reading
	case intent.IsAction():
		return "order"
	case intent == card.ConversationalAssent:
		return "agreement"
	case intent == card.AdvisorySynthesis:
		return "report supposition"
	case intent != card.Unknown:
		return "report"
	case m.HasMood(english.Question):
		return "unrelated greeting"
	}
	return "unrelated greeting remark order look"
}

// reading trains the models of package query.
type reading struct {
	grammar   *grammar
	templates []template // each as often as an epoch uses it
	missed    []template // in the last epoch, to be used more in the next
	written   []corpus.Sentence
	random    *rand.Rand
	reader    *english.Reader
	sentence  query.Sentence

	kind, history, standing, rules, tag *trainer
}

// trainReading returns the tables of package query, by name.
func trainReading(g *grammar, written []corpus.Sentence) (map[string][]byte, error) {
	random := rand.New(rand.NewPCG(3, 4))
	table := func(buckets int, dropout float64) *trainer {
		return newTrainer(random, settings{buckets: buckets, rate: 3, damping: 0.1, dropout: dropout, grain: 8})
	}
	r := &reading{
		grammar: g, written: written, random: random, reader: english.NewReader(),
		kind: table(1<<11, 0.15), history: table(1<<10, 0.15), standing: table(1<<10, 0.15), rules: table(1<<9, 0.15), tag: table(1<<10, 0.15),
	}
	for _, t := range g.templates {
		r.templates = append(r.templates, slices.Repeat([]template{t}, t.sentences())...)
	}
	var err error
	tables := fit(readingEpochs, func() {
		if err == nil {
			err = r.epoch()
		}
	}, r.kind, r.history, r.standing, r.rules, r.tag)
	return map[string][]byte{"kind": tables[0], "history": tables[1], "standing": tables[2], "rules": tables[3], "tag": tables[4]}, err
}

func (r *reading) epoch() error {
	var again []template
	templates := append(r.missed, r.templates...)
	for _, i := range r.random.Perm(len(templates) + 2*len(r.written)) {
		d := &draft{grammar: r.grammar, random: r.random}
		if i >= len(templates) {
			s := &r.written[(i-len(templates))/2]
			d.labels = strings.Fields(labelsOf(s, r.reader.Read(s.Text)))
			d.write(vary(sample{text: s.Text}, r.random), "")
			r.learn(d, false)
			continue
		}
		if err := d.compose(templates[i]); err != nil {
			return fmt.Errorf("the template %q: %w", templates[i].text, err)
		}
		if r.learn(d, true) && len(again) < len(r.templates) {
			again = append(again, templates[i], templates[i])
		}
	}
	r.missed = again
	return nil
}

// compose makes a sentence of a template, as someone might have typed it.
func (d *draft) compose(t template) error {
	text := t.text
	if d.random.IntN(7) == 0 {
		text = "$opening " + text
	}
	if d.random.IntN(9) == 0 && !strings.HasSuffix(text, "?") {
		text += " $ending"
	}
	d.labels = slices.Clone(t.labels)
	if err := d.expand(text, ""); err != nil {
		return err
	}
	for _, label := range d.labels {
		if !slices.ContainsFunc(choices, func(c query.Choice) bool { return slices.Contains(c.Labels, label) }) {
			return fmt.Errorf("there is no label %q", label)
		}
	}
	states := slices.Contains([]string{"order", "remark", "greeting"}, t.labels[0])
	if !states && d.random.IntN(2) == 0 {
		d.write("?", "")
	}
	d.interject()
	d.mistype()
	return nil
}

var choices = []query.Choice{query.Kinds, query.HistoryWants, query.Extents, query.Changes, query.Standings, query.References, query.RulesWants}

// interject sometimes adds a word that changes nothing, so that an odd word is not taken for a name.
func (d *draft) interject() {
	at := d.random.IntN(len(d.text))
	space := strings.IndexByte(string(d.text[at:]), ' ')
	if at += space; space < 0 || d.random.IntN(3) > 0 || d.tags[at-1] != "" && d.tags[min(at+1, len(d.tags)-1)] != "" || strings.HasSuffix(string(d.text[:at]), " the") {
		return
	}
	word := " " + strings.TrimSpace(d.pick(d.lists["interjection"]))
	d.text, d.tags = slices.Insert(d.text, at, []byte(word)...), slices.Insert(d.tags, at, make([]string, len(word))...)
}

// mistype joins what a template left apart, and sometimes drops an article or misspells a word.
func (d *draft) mistype() {
	cut := func(from, to int) { d.text, d.tags = slices.Delete(d.text, from, to), slices.Delete(d.tags, from, to) }
	for _, apart := range []string{" 's", " 'd", " 've", " ,"} {
		if i := strings.Index(string(d.text), apart); i >= 0 {
			cut(i, i+1)
		}
	}
	if i := strings.Index(string(d.text), " the "); i >= 0 && d.random.IntN(12) == 0 {
		cut(i, i+len(" the"))
	}
	if d.random.IntN(8) > 0 {
		return
	}
	typed := misspell(string(d.text), d.random)
	same := 0
	for same < min(len(typed), len(d.text)) && typed[same] == d.text[same] {
		same++
	}
	switch {
	case len(typed) < len(d.text):
		d.tags = slices.Delete(d.tags, same, same+1)
	case len(typed) > len(d.text):
		d.tags = slices.Insert(d.tags, same, d.tags[same-1])
	}
	d.text = []byte(typed)
}

// learn takes one step for each model that a sentence has labels for, and reports whether any misread it.
func (r *reading) learn(d *draft, tagged bool) (missed bool) {
	m := r.reader.Read(string(d.text))
	if !r.sentence.Scan(m, d.principals) {
		return false
	}
	r.sentence.Name(r.named(m, d))
	features := r.sentence.Describe()
	step := func(t *trainer, answers ...answer) { missed = t.step(features, false, answers...) || missed }
	kinds := d.answer(query.Kinds)
	kinds.count = model.Classes
	step(r.kind, kinds)
	switch d.labels[0] {
	case "history", "ellipsis":
		step(r.history, d.answer(query.HistoryWants), d.answer(query.Extents), d.answer(query.Changes))
		step(r.standing, d.answer(query.Standings), d.answer(query.References))
	case "health":
		step(r.standing, d.answer(query.Standings))
		return missed
	case "rules":
		step(r.rules, d.answer(query.RulesWants))
		step(r.standing, d.answer(query.References))
	case "state":
		step(r.standing, d.answer(query.References))
	case "supposition", "remark":
	default:
		return missed
	}
	for i := 0; i < len(r.sentence.Terms) && tagged; i++ {
		if !r.sentence.NeedsTag(i) {
			continue
		}
		tag := max(0, slices.Index(query.Tags.Labels, d.tags[m.Words[r.sentence.Terms[i].From].Start]))
		r.tag.step(r.sentence.DescribeTerm(i), false, answer{count: len(query.Tags.Labels), right: 1 << tag})
	}
	return missed
}

// answer gives the labels of a choice that the sentence has, or else the choice's empty label.
func (d *draft) answer(c query.Choice) answer {
	a := answer{first: c.First, count: len(c.Labels)}
	for i, label := range c.Labels {
		if slices.Contains(d.labels, label) {
			a.right |= 1 << i
		}
	}
	if a.right == 0 && c.Labels[0] == "" {
		a.right = 1
	}
	return a
}

// lightVerbs are the stems that a registry most often has a meaning for by chance.
var lightVerbs = func() (stems []uint64) {
	for word := range strings.FieldsSeq("get getting go going do doing work look take give use control manage check ask request want") {
		stems = append(stems, english.StemOf(word))
	}
	return stems
}()

// named invents a registry for the sentence: it knows most of the subject
// words, and now and then has a meaning for another word by chance.
func (r *reading) named(m *english.Message, d *draft) []bool {
	named := make([]bool, len(m.Words))
	known := 80
	if r.random.IntN(4) == 0 {
		known = 0
	}
	for i := range m.Words {
		w := &m.Words[i]
		chance := 0 // in per cent
		switch tag := d.tags[w.Start]; {
		case tag == "name" && w.Shape == english.Literal && !strings.Contains(m.Term(i, 1), "_"):
		case tag == "name", tag == "deed", tag == "category":
			chance = known
		case w.Verb != 0 || w.Is(english.Show|english.Particle) || slices.Contains(lightVerbs, w.Stem):
			chance = known / 3
		case !w.Is(english.Function):
			chance = known / 10
		}
		named[i] = r.random.IntN(100) < chance
	}
	return named
}
