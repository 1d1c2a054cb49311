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

const (
	// An epoch has this many new sentences from each template.
	perTemplate   = 24
	readingEpochs = 16
)

// kindsOf gives the kinds that a sentence of each intent can have. Where there
// are several, the templates decide between them.
var kindsOf = map[card.Intent]string{
	card.OperationalAwareness: "report health state history", card.CoordinationAwareness: "report history",
	card.ReplayInspection: "report history", card.WorkflowStateAnalysis: "report history",
	card.CapabilityInspection: "report rules", card.GovernanceInspection: "report rules",
	card.TopologyInspection: "report", card.CoordinationProposalReview: "report", card.ConstitutionalInspection: "report",
	card.PendingApprovals: "report", card.AdvisorySynthesis: "report supposition",
	card.ExecutionRequest: "order", card.MutationRequest: "order", card.DangerousMutationRequest: "order",
	card.ConversationalAssent: "agreement", card.Unknown: "unrelated greeting remark look order",
}

// reading trains the models of package query.
type reading struct {
	grammar  *grammar
	written  []corpus.Sentence
	random   *rand.Rand
	reader   *english.Reader
	sentence query.Sentence

	kind, history, standing, rules, tag *trainer
}

// trainReading returns the tables of package query, by name.
func trainReading(g *grammar, written []corpus.Sentence) (map[string][]byte, error) {
	random := rand.New(rand.NewPCG(3, 4))
	table := func(buckets int, dropout float64) *trainer { return newTrainer(random, buckets, dropout, 0) }
	r := &reading{
		grammar: g, written: written, random: random, reader: english.NewReader(),
		kind: table(1<<11, 0.3), history: table(1<<10, 0.25), standing: table(1<<10, 0.25), rules: table(1<<9, 0.3), tag: table(1<<10, 0.2),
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
	generated := len(r.grammar.templates) * perTemplate
	for _, i := range r.random.Perm(generated + len(r.written)) {
		d := &draft{grammar: r.grammar, random: r.random}
		if i >= generated {
			s := r.written[i-generated]
			d.labels = strings.Fields(kindsOf[s.Want[0]])
			d.write(vary(sample{text: s.Text}, r.random), "")
			r.learn(d, false)
			continue
		}
		t := r.grammar.templates[i/perTemplate]
		if err := d.compose(t); err != nil {
			return fmt.Errorf("the template %q: %w", t.text, err)
		}
		r.learn(d, true)
	}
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
	d.mistype()
	return nil
}

var choices = []query.Choice{query.Kinds, query.HistoryWants, query.Extents, query.Changes, query.Standings, query.References, query.RulesWants}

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

// learn takes one step for each model that a sentence has labels for.
func (r *reading) learn(d *draft, generated bool) {
	m := r.reader.Read(string(d.text))
	if !r.sentence.Scan(m, d.principals) {
		return
	}
	features := r.sentence.Describe(r.named(m, d))
	kinds := d.answer(query.Kinds)
	kinds.count = model.Classes
	r.kind.step(features, false, kinds)
	if !generated {
		return
	}
	switch kind := d.labels[0]; kind {
	case "history", "ellipsis":
		r.history.step(features, false, d.answer(query.HistoryWants), d.answer(query.Extents), d.answer(query.Changes))
		r.standing.step(features, false, d.answer(query.Standings), d.answer(query.References))
	case "health":
		r.standing.step(features, false, d.answer(query.Standings))
		return
	case "rules":
		r.rules.step(features, false, d.answer(query.RulesWants))
		fallthrough
	case "state":
		r.standing.step(features, false, d.answer(query.References))
	case "supposition", "remark":
	default:
		return
	}
	for i, t := range r.sentence.Terms {
		tag := max(0, slices.Index(query.Tags.Labels, d.tags[m.Words[t.From].Start]))
		r.tag.step(r.sentence.DescribeTerm(i), false, answer{count: len(query.Tags.Labels), right: 1 << tag})
	}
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
		case w.Verb != 0 || w.Is(english.Show|english.Particle):
			chance = known / 3
		case !w.Is(english.Function):
			chance = known / 10
		}
		named[i] = r.random.IntN(100) < chance
	}
	return named
}
