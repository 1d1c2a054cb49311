package inquiry

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// maxAliases is how many other names a file is followed through.
const maxAliases = 8

// history finds the actions that a question is about, or else the nearest to them.
func (s *search) history(q *card.Query) oracle.Findings {
	named := q.Target != "" || q.Verb != "" || len(q.Values) > 0 || q.Decider != "" || q.Requester != "" && q.Requester != card.Self
	if s.asker.Role == card.Observer && named {
		return oracle.Findings{Withheld: true}
	}
	if q.Action != "" && q.FollowUp && q.Want == card.WantList && q.Target == "" && len(q.Values)+len(q.Capabilities) == 0 && q.Standing == "" {
		// "What else did they do?" is about whoever requested the action in focus.
		if rows := s.page(history.Filter{Scope: s.asker.Scope, ID: q.Action}, 1).Rows; len(rows) == 1 && s.asker.Role != card.Observer {
			q.Action, q.Requester, q.Latest = "", rows[0].Requester, 0
		}
	}
	if q.Action != "" {
		*q = card.Query{Act: q.Act, Domain: q.Domain, Want: q.Want, Standing: q.Standing, Action: q.Action, FollowUp: q.FollowUp}
		if q.Want != card.WantWhether {
			q.Standing = ""
		}
	}
	s.wanted = min(max(q.Latest, q.Earliest), 2*listedRows)
	f := s.nearest(q)
	f.Asked = s.asked(q)
	span := resolve(q.Period, s.now)
	if !span.from.IsZero() && !span.until.IsZero() {
		f.From, f.Until = span.from.Format(readableTime), span.until.Format(readableTime)
	}
	if since, _ := span.micros(); named && s.prunedUntil > since && (f.Total == 0 || f.Loosened != "" || q.Want == card.WantCount) {
		f.PrunedUntil = s.local(s.prunedUntil).Format(readableTime)
	}
	return f
}

// asked describes the capabilities of a question. A sole one takes its values.
func (s *search) asked(q *card.Query) (steps []oracle.Step) {
	if len(q.Capabilities) > maxSteps {
		return nil
	}
	for _, name := range q.Capabilities {
		if verb, ok := strings.CutPrefix(name, "files_"); ok {
			steps = append(steps, oracle.Step{Text: verb + " a file", Literal: true})
		} else if signature := s.signature(name); signature != nil {
			step := describe(signature, q.Values)
			if len(q.Capabilities) > 1 || len(alternatives(q.Values)) > 1 {
				step.Params = nil
			}
			steps = append(steps, step)
		}
	}
	return steps
}

// changesNaming are the latest changes to the configuration, plugins and tokens that mention words.
func (s *search) changesNaming(words string) (changes []oracle.Change) {
	wanted := history.Terms(words)
	if s.asker.Role != card.Operator || len(wanted) == 0 || len(wanted[0]) < 4 {
		return nil
	}
	for _, change := range s.Runtime.Log().Changes {
		terms := history.IndexTerms(change.Summary)
		if !slices.ContainsFunc(wanted, func(word string) bool {
			return !slices.ContainsFunc(terms, func(term string) bool { return strings.HasPrefix(term, word) })
		}) {
			changes = few(changes, change)
		}
	}
	return changes
}

const readableTime = "2 Jan 2006 15:04"

// nearest runs the query, and if nothing matches, drops one filter after another.
// It corrects q where a name turns out to be of another kind.
func (s *search) nearest(q *card.Query) oracle.Findings {
	if q.Requester != "" && !s.knows(q.Requester) {
		asTarget := *q
		asTarget.Requester, asTarget.Target = "", strings.TrimSpace(q.Target+" "+q.Requester)
		if s.asker.Role == card.Agent || s.run(&card.Query{Target: asTarget.Target}).total == 0 {
			return oracle.Findings{Unknown: q.Requester, Stranger: true}
		}
		*q = asTarget
	}
	if q.Verb != "" && len(q.Capabilities) == 0 && q.Target == "" && len(q.Values) == 0 {
		if m := s.runWords(q, q.Verb); m.total > 0 {
			return approximate(s.findings(m))
		}
		return s.withoutName(q, q.Verb)
	}
	if m := s.run(q); m.total > 0 || q.Action != "" && q.Standing == "" {
		return s.findings(m)
	}
	if q.Target != "" && s.run(&card.Query{Target: q.Target}).total == 0 {
		return s.unknownTarget(q)
	}
	return s.loosen(q)
}

// knows reports whether a principal has a token, or has ever requested anything.
func (s *search) knows(name string) bool {
	name = s.principal(name)
	if s.asker.Role == card.Agent {
		return name == s.asker.Principal
	}
	return slices.ContainsFunc(s.Runtime.Principals(s.asker), func(p oracle.Principal) bool { return p.Name == name }) ||
		s.page(history.Filter{Scope: s.asker.Scope, Requester: name}, 0).Total > 0
}

// unknownTarget handles a target that no action has among its files and values.
func (s *search) unknownTarget(q *card.Query) oracle.Findings {
	rest := *q
	rest.Target = ""
	if device := s.device(q); device != "" {
		*q = rest
		f := s.findings(s.collect(s.filters(q), func(row *history.Row) bool { return row.Device == device }, true))
		f.Device = device
		return f
	}
	if !isFileName(q.Target) {
		if m := s.runWords(q, q.Target); m.total > 0 {
			return approximate(s.findings(m))
		}
	}
	if !oracle.NamesThing(q.Target) && len(q.Capabilities) > 0 {
		f := s.findings(s.run(&rest))
		f.Unknown, f.Loosened = q.Target, oracle.AnyValue
		return f
	}
	// The rest of the question may name the subject well enough.
	if !isFileName(q.Target) && (len(q.Values) > 0 || len(q.Capabilities) > 0 && !slices.ContainsFunc(q.Capabilities, s.takesNames)) {
		*q = rest
		return approximate(s.nearest(q))
	}
	similar := rest
	similar.Target = s.knownWords(q.Target)
	for _, try := range []card.Query{similar, {Target: similar.Target}} {
		if try.Target == "" {
			break
		}
		if m := s.run(&try); m.total > 0 {
			f := s.findings(m)
			f.Unknown, f.Loosened = q.Target, oracle.SimilarName
			return f
		}
	}
	if isFileName(q.Target) || len(q.Capabilities) > 0 || q.Want == card.WantWhy || q.Want == card.WantFate {
		return oracle.Findings{Unknown: q.Target}
	}
	return s.withoutName(&rest, q.Target)
}

func approximate(f oracle.Findings) oracle.Findings {
	f.Approximate = true
	return f
}

// device is the asker's token that a question about decisions names, if it names one.
func (s *search) device(q *card.Query) string {
	decided := q.Decider != "" || q.Standing == card.WasApproved || q.Standing == card.WasDeclined
	for _, p := range s.Runtime.Principals(s.asker) {
		for _, device := range p.Devices {
			if decided && s.asker.Role == card.Operator && p.Name == s.asker.Principal && hasAll(history.IndexTerms(device), history.Terms(q.Target)) {
				return device
			}
		}
	}
	return ""
}

// takesNames reports whether a capability has a parameter that a target could be the value of.
func (s *search) takesNames(capability string) bool {
	signature := s.signature(capability)
	return signature == nil || slices.ContainsFunc(signature.Parameters, func(p card.Parameter) bool {
		return p.Type == card.TextValue || p.Type == card.PathValue
	})
}

// knownWords are those of a target that some action has, a file's extension aside.
func (s *search) knownWords(target string) string {
	const maxWords = 6
	if isFileName(target) {
		target = target[strings.LastIndexByte(target, '/')+1 : strings.LastIndexByte(target, '.')]
	}
	known := slices.DeleteFunc(first(history.Terms(target), maxWords), func(term string) bool {
		return len(term) < 3 || strings.Trim(term, "0123456789") == "" || s.page(history.Filter{Scope: s.asker.Scope, Names: []string{term}}, 0).Total == 0
	})
	return strings.Join(known, " ")
}

// withoutName says that a word is unknown, and adds what the rest of the question finds, if that is narrow enough to be wanted.
func (s *search) withoutName(rest *card.Query, unknown string) oracle.Findings {
	var f oracle.Findings
	if rest.Requester != "" || rest.Standing != "" && rest.Standing != card.Succeeded {
		f = s.findings(s.run(rest))
		f.Loosened = oracle.AnyName
	}
	f.Unknown = unknown
	return f
}

// loosen finds the nearest match. It drops the requester or the capability only
// where a subject is named, since the rest would be unrelated.
func (s *search) loosen(q *card.Query) oracle.Findings {
	things := thingsAmong(q.Values)
	subject := q.Target != "" || len(things) > 0
	steps := []struct {
		what    oracle.Loosened
		applies bool
		drop    func(*card.Query)
	}{
		{oracle.AnyOutcome, (q.Standing != "" || q.Decider != "") && (subject || len(q.Capabilities) > 0 || q.Action != ""), func(q *card.Query) { q.Standing, q.Decider = "", "" }},
		{oracle.AnyRequester, q.Requester != "" && subject, func(q *card.Query) { q.Requester = "" }},
		{oracle.AnyTime, q.Period != card.Period{}, func(q *card.Query) { q.Period = card.Period{} }},
		{oracle.AnyValue, len(q.Capabilities) > 0 && len(things) < len(q.Values), func(q *card.Query) { q.Values, q.Standing = things, "" }},
		{oracle.AnyCapability, subject, func(q *card.Query) { *q = card.Query{Target: q.Target, Values: things} }},
	}
	for _, step := range steps {
		if !step.applies {
			continue
		}
		loose := *q
		step.drop(&loose)
		if m := s.run(&loose); m.total > 0 {
			f := s.findings(m)
			f.Loosened = step.what
			return f
		}
	}
	return s.findings(matches{})
}

func (s *search) run(q *card.Query) matches {
	filters, file := s.filters(q), onFile(q.Target)
	if q.Target != "" && len(filters[0].Names) == 0 {
		return matches{} // it has no letter or digit
	}
	list := q.Want == card.WantList || q.Want == "" || q.Want == card.WantFate
	m := s.collect(filters, file, list)
	// "When was it moved?" is answered under the name that was asked about, where it can be.
	answered := len(q.Capabilities) > 0 && !list && slices.ContainsFunc(m.events, func(e match) bool { return e.State == card.Completed })
	if q.Target == "" || q.Want == card.WantCount || answered {
		return m
	}
	if aliases := s.aliases(filters[0], q.Target); aliases != nil {
		filters = append(filters, aliases...)
		m = s.collect(filters, file, list)
	}
	if asksWhereabouts(q) {
		if moves := s.folderMoves(m); moves != nil {
			return s.collect(append(filters, moves...), file, list)
		}
	}
	return m
}

// runWords looks for words in titles, objectives, errors and reasons too.
func (s *search) runWords(q *card.Query, words string) matches {
	rest := *q
	rest.Target = ""
	filters := s.filters(&rest)
	for i := range filters {
		if filters[i].Words = history.Terms(words); len(filters[i].Words) == 0 {
			return matches{}
		}
	}
	return s.collect(filters, nil, true)
}

// filters are alternatives: one, or one for each of "gitea and miniflux".
func (s *search) filters(q *card.Query) []history.Filter {
	filter := history.Filter{
		Scope: s.asker.Scope, ID: q.Action, Capabilities: q.Capabilities, Standing: q.Standing, Changes: q.Changes,
		Requester: s.principal(q.Requester), Decider: s.principal(q.Decider), OldestFirst: q.Earliest > 0,
	}
	filter.Since, filter.Until = resolve(q.Period, s.now).micros()
	// "Did it work?" and "when was it done?" are not answered truly without the attempts that failed.
	if q.Standing == card.Succeeded && q.Want != card.WantCount && q.Want != card.WantList && q.Want != card.WantMost && q.Want != "" {
		filter.Standing = ""
	}
	var filters []history.Filter
	for _, values := range alternatives(q.Values) {
		filter.Names = history.Terms(q.Target + " " + values)
		filters = append(filters, filter)
	}
	return filters
}

// alternatives joins the values, taking one at a time of those that share a parameter.
func alternatives(values []card.Param) []string {
	const maxAlternatives = 8
	joined := []string{""}
	for i, value := range values {
		same := func(other card.Param) bool { return other.Name == value.Name }
		if slices.ContainsFunc(values[:i], same) {
			continue
		}
		var longer []string
		for _, start := range joined {
			for _, other := range values[i:] {
				if same(other) && len(longer) < maxAlternatives {
					longer = append(longer, start+" "+other.Value)
				}
			}
		}
		joined = longer
	}
	return joined
}

// aliases follows a file through its moves. It returns the filter for each later
// name from the move on, and for each earlier name up to it.
func (s *search) aliases(filter history.Filter, target string) (filters []history.Filter) {
	type alias struct {
		name         string
		since, until int64
	}
	queue := []alias{{name: target}}
	for i := 0; i < len(queue) && len(queue) <= maxAliases; i++ {
		at := queue[i]
		terms := history.Terms(at.name)
		is := func(file string) bool {
			return isCalled(file, at.name) || i == 0 && !isFileName(target) && hasAll(history.IndexTerms(file[strings.LastIndexByte(file, '/')+1:]), terms)
		}
		moves := history.Filter{Scope: s.asker.Scope, Capabilities: []string{"files_move"}, Names: terms, Since: at.since, Until: at.until}
		for _, row := range s.page(moves, maxAliases).Rows {
			for _, step := range row.Steps {
				if step.Capability != "files_move" || !step.Done || len(step.Files) != 2 {
					continue
				}
				if is(step.Files[0]) && at.until == 0 {
					queue = append(queue, alias{name: step.Files[1], since: row.Updated + 1})
				} else if is(step.Files[1]) && at.since == 0 {
					queue = append(queue, alias{name: step.Files[0], until: row.Updated})
				}
			}
		}
	}
	for _, at := range queue[1:min(len(queue), maxAliases+1)] {
		other := filter
		other.Names, other.Since = history.Terms(at.name), max(filter.Since, at.since)
		if at.until != 0 && (filter.Until == 0 || at.until < filter.Until) {
			other.Until = at.until
		}
		filters = append(filters, other)
	}
	return filters
}

// LatestChange returns the last completed change to a file or value, or to anything if target is empty.
func (d *Desk) LatestChange(asker *Asker, target string) (row history.Row, found bool, err error) {
	s := d.newSearch(asker)
	filter := history.Filter{Scope: asker.Scope, Changes: true, Standing: card.Succeeded, Names: history.Terms(target)}
	if target != "" && len(filter.Names) == 0 {
		return row, false, nil
	}
	if m := s.collect([]history.Filter{filter}, onFile(target), false); len(m.events) > 0 {
		return m.events[0].Row, true, s.err
	}
	return row, false, s.err
}
