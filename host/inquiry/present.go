package inquiry

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// maxReadings is how many observations one question reads.
const maxReadings = 8

// programWords mark a capability whose values are programs.
var programWords = []string{"service", "unit", "daemon", "container", "process", "program", "server", "app"}

// programSuffixes may follow a program's name in that of its process.
var programSuffixes = []string{"", "d", "server", "daemon", "service", "nox", "fpm", "ftl", "bin", "exe"}

// present finds what is known of a question's subject, and returns the observations to read.
func (s *search) present(ctx context.Context, in *oracle.Inquiry, observations []string) []string {
	q, vocabulary := &in.Query, s.Registry.Vocabulary()
	things := thingsAmong(q.Values)
	name, service := q.Target, false
	if len(things) > 0 {
		name = things[0].Value
		service = slices.ContainsFunc(vocabulary.Capabilities, func(c card.Signature) bool { return runsPrograms(c, things[:1]) })
	}
	observations = s.observationsOf(q, things, observations)
	ofMachine := !slices.ContainsFunc(observations, func(name string) bool { return !strings.HasPrefix(name, "system.") })
	if name != "" && ofMachine && (service || len(things) == 0) {
		in.Sighting = s.findProgram(ctx, name)
		in.Sighting.Searched = in.Sighting.Searched && (len(observations) == 0 || service || in.Sighting.Processes > 0)
	}
	in.Sighting.Name, in.Sighting.Service = name, service
	if len(q.Capabilities) > 0 {
		in.Sighting.Kind = s.sharedNoun(q.Capabilities[0])
	}
	for i := 1; i < min(len(things), maxNamed); i++ {
		var other oracle.Sighting
		if service && ofMachine {
			other = s.findProgram(ctx, things[i].Value)
		}
		if other.Name, other.Service, other.Kind = things[i].Value, service, in.Sighting.Kind; things[i].Name == things[0].Name {
			in.Others = append(in.Others, other)
		}
	}
	if s.asker.Role != card.Observer {
		in.History = s.lastActions(q, things, service)
	}
	return observations
}

func (s *search) findProgram(ctx context.Context, name string) oracle.Sighting {
	return s.Registry.FindProgram(ctx, s.asker, func(process string) bool { return isProgram(process, name) })
}

// thingsAmong leaves out settings. "Is the attic fan on?" is about the attic, however it was last set.
func thingsAmong(values []card.Param) []card.Param {
	return slices.DeleteFunc(slices.Clone(values), func(v card.Param) bool { return !oracle.NamesThing(v.Value) })
}

// observationsOf adds the observations that list the subject, and drops those
// that could only be read for something else.
func (s *search) observationsOf(q *card.Query, things []card.Param, named []string) (observations []string) {
	namesOther := func(subject card.Subject) bool {
		own := history.IndexTerms(subject.Name + " " + subject.Description + " " + strings.Join(subject.Terms, " "))
		return len(things) > 0 || !strings.Contains(q.Target, " ") && !hasAll(own, history.Terms(q.Target))
	}
	for _, subject := range s.Registry.Vocabulary().Subjects {
		lists := listsAny(subject.Params, things)
		if slices.Contains(named, subject.Name) && (len(subject.Params) == 0 || lists || !namesOther(subject)) || len(named) == 0 && lists {
			observations = append(observations, subject.Name)
		}
	}
	return observations
}

func runsPrograms(c card.Signature, values []card.Param) bool {
	return slices.ContainsFunc(c.Parameters, func(p card.Parameter) bool {
		return len(listedAmong(p, values)) > 0 && slices.ContainsFunc(history.Terms(c.Name+" "+c.Description+" "+p.Name),
			func(term string) bool { return slices.Contains(programWords, term) })
	})
}

// isProgram reports whether a process is the program that a person calls name:
// "sshd" for ssh, "redis-server" for redis, "node_exporter" for "node exporter".
func isProgram(process, name string) bool {
	const kernelLength = 15 // Linux cuts a process's name here
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	parts, wanted := words(process), strings.Join(words(name), "")
	if len(parts) == 0 || wanted == "" {
		return false
	}
	whole := strings.Join(parts, "")
	suffix, begins := strings.CutPrefix(whole, wanted)
	return begins && slices.Contains(programSuffixes, strings.Trim(suffix, "0123456789")) || whole+"ql" == wanted ||
		len(process) >= kernelLength && (begins || strings.HasPrefix(wanted, whole))
}

// sharedNoun is the thing that a capability acts on, where both its name and its
// description say it: "door" for door_lock, "Lock the front door".
func (s *search) sharedNoun(capability string) string {
	signature := s.signature(capability)
	if signature == nil {
		return ""
	}
	_, object, _ := strings.Cut(signature.Description, " ")
	terms := history.Terms(object)
	for word := range strings.FieldsFuncSeq(strings.ToLower(capability), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if hasAll(terms, history.Terms(word)) {
			return word
		}
	}
	return ""
}

// lastActions are the latest changes to a subject, by any capability that acts
// on the same kind of thing: a lock is undone by an unlock.
func (s *search) lastActions(q *card.Query, things []card.Param, service bool) oracle.Findings {
	filter := history.Filter{Scope: s.asker.Scope, Changes: true, Names: history.Terms(q.Target)}
	if len(things) > 0 {
		filter.Names = history.Terms(things[0].Value)
	}
	if len(q.Capabilities) > 0 && !service {
		filter.Capabilities = slices.Clone(q.Capabilities)
		noun := s.sharedNoun(q.Capabilities[0])
		for _, c := range s.Registry.Vocabulary().Capabilities {
			if noun != "" && strings.Contains(strings.ToLower(c.Name), noun) {
				filter.Capabilities = append(filter.Capabilities, c.Name)
			}
		}
	}
	if len(filter.Names)+len(filter.Capabilities) == 0 {
		return oracle.Findings{}
	}
	return s.findings(s.collect([]history.Filter{filter}, nil, false))
}

// read runs observations side by side, once for each value that the question
// names of a parameter, or for each listed value if it names none.
func (s *search) read(ctx context.Context, names []string, values []card.Param) []oracle.Reading {
	if len(names) == 0 {
		return nil
	}
	type call struct {
		name   string
		values []card.Param
	}
	var calls []call
	subjects := s.Registry.Vocabulary().Subjects
	for _, name := range names {
		var parameters []card.Parameter
		if at := slices.IndexFunc(subjects, func(s card.Subject) bool { return s.Name == name }); at >= 0 {
			parameters = subjects[at].Params
		}
		for _, chosen := range combinations(parameters, values) {
			calls = append(calls, call{name, chosen})
		}
	}
	readings := make([]oracle.Reading, min(len(calls), maxReadings))
	var reading sync.WaitGroup
	for i := range readings {
		reading.Go(func() { readings[i] = s.Registry.Observe(ctx, s.asker, calls[i].name, calls[i].values) })
	}
	reading.Wait()
	if len(calls) > maxReadings {
		readings = append(readings, oracle.Reading{
			Name: "the rest of " + calls[maxReadings].name, Problem: "one question takes at most 8 readings; ask for each by name",
		})
	}
	return readings
}

// combinations stops soon after maxReadings.
func combinations(parameters []card.Parameter, named []card.Param) [][]card.Param {
	all := [][]card.Param{nil}
	for _, p := range parameters {
		choices := listedAmong(p, named)
		if len(choices) == 0 {
			choices = p.Values
		}
		var longer [][]card.Param
		for _, chosen := range all {
			for _, value := range choices[:min(len(choices), maxReadings+1)] {
				longer = append(longer, append(slices.Clone(chosen), card.Param{Name: p.Name, Value: value}))
			}
		}
		all = longer[:min(len(longer), maxReadings+1)]
	}
	return all
}
