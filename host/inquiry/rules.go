package inquiry

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// rulebook picks the capabilities that a question about the rules names, or else all of them.
func (s *search) rulebook(q *card.Query, principals []oracle.Principal) (book oracle.Rulebook) {
	all := s.Runtime.Survey(s.asker).Rules
	target := history.Terms(q.Target)
	choose := func(keep func(*oracle.Rule) bool) {
		for i := range all {
			rule := &all[i]
			if !keep(rule) || !card.Covers(s.asker.May, rule.Name) && !slices.Contains(q.Capabilities, rule.Name) {
				continue
			}
			if book.Total++; len(book.Rules) < 2*maxListed {
				book.Rules = append(book.Rules, *rule)
			}
		}
	}
	for _, names := range [...]func(*oracle.Rule) bool{
		func(r *oracle.Rule) bool { return slices.Contains(q.Capabilities, r.Name) },
		func(r *oracle.Rule) bool { return listsAny(r.Parameters, q.Values) },
		func(r *oracle.Rule) bool {
			return len(target) > 0 && q.Verb == "" && hasAll(history.IndexTerms(r.Name+" "+r.Description+" "+r.Provider), target)
		},
		func(r *oracle.Rule) bool { return isFileName(q.Target) && q.Verb == "" && isFileCapability(r.Name) },
	} {
		if choose(names); book.Total > 0 {
			break
		}
	}
	if book.Named = book.Total > 0; !book.Named {
		choose(func(r *oracle.Rule) bool { return r.Adapter != "" })
	}
	limits := s.asker.May
	if at := slices.IndexFunc(principals, func(p oracle.Principal) bool { return p.Name == s.principal(q.Requester) }); at >= 0 {
		limits = principals[at].Capabilities
	}
	for i := range book.Rules {
		book.Rules[i].Barred = !card.Covers(limits, book.Rules[i].Name)
	}
	return book
}

// listsAny reports whether a parameter lists one of the values.
func listsAny(parameters []card.Parameter, values []card.Param) bool {
	return slices.ContainsFunc(parameters, func(p card.Parameter) bool { return len(listedAmong(p, values)) > 0 })
}

func listedAmong(p card.Parameter, values []card.Param) (listed []string) {
	for _, value := range values {
		if at := slices.IndexFunc(p.Values, func(v string) bool { return strings.EqualFold(v, value.Value) }); at >= 0 {
			listed = append(listed, p.Values[at])
		}
	}
	return listed
}

func hasAll(terms, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(term string) bool { return !slices.Contains(terms, term) })
}

func isFileCapability(name string) bool { return strings.HasPrefix(name, "files_") }
