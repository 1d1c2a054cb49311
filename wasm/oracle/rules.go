package oracle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// maxRules is how many capabilities a narration explains one by one, and maxNames how many it lists.
const (
	maxRules = 4
	maxNames = 20
)

// rules answers a question about the registry, the gates or the principals.
func rules(in *Inquiry) part {
	q, book := &in.Query, &in.Rulebook
	p := part{subject: "the rules", next: []card.Intent{card.CapabilityInspection, card.GovernanceInspection}}
	listed := book.Rules
	who := in.principal(q.Requester)
	switch {
	case q.Want == card.WantVersion:
		p.lead, listed = "This is Ancient, version "+sentence(in.Host.Version), nil
	case q.Requester != "" && who == nil && !book.Named:
		p.lead, listed = in.stranger(), nil
	case q.Want == card.WantDecider:
		p.lead, listed = in.deciders(who), nil
	case q.Want == card.WantAccess && !book.Named:
		p.lead, listed = in.access(who), nil
		p.cards = one(card.KindGovernance, "Who has access", card.Section{Rows: principalRows(in.Principals)})
	case book.Named:
		p.lead = in.namedRules(who)
	case in.unmatched() != "" && q.Want != card.WantUngated && q.Want != card.WantExpiry:
		p.lead, listed = in.noCapability(), nil
	default:
		p.lead, listed = in.generalRules(who)
	}
	if len(listed) > 0 {
		rows := make([]card.Row, len(listed))
		for i := range listed {
			rows[i] = listed[i].row()
		}
		p.cards = one(card.KindCapability, "Capabilities", card.Section{Rows: andMore(rows, len(rows)+book.Total-len(book.Rules))})
	}
	return p
}

func (in *Inquiry) principal(name string) *Principal {
	if name == card.Self {
		name = in.Viewer.Principal
	}
	if at := slices.IndexFunc(in.Principals, func(p Principal) bool { return strings.EqualFold(p.Name, name) }); at >= 0 {
		return &in.Principals[at]
	}
	return nil
}

func (in *Inquiry) stranger() string {
	name := card.Clip(in.Query.Requester, maxValue)
	if in.Viewer.Role != card.Operator {
		return "Only an operator is told what " + name + " may do."
	}
	return "Nobody called " + name + " has a token here, so they cannot ask, request or approve anything."
}

// unmatched is what the question names that the registry does not have.
func (in *Inquiry) unmatched() string {
	words := []string{in.Query.Verb}
	for _, value := range in.Query.Values {
		words = append(words, value.Value)
	}
	return card.Clip(sentences(append(words, in.Query.Target)...), maxPhrase)
}

func (in *Inquiry) noCapability() string {
	return `No capability here matches "` + in.unmatched() + `", so Ancient cannot do that. You can add one in ancient.toml.`
}

func (r *Rule) gated() bool { return r.Mode != card.AutoExecute || r.PlanReview }

func (r *Rule) label() string {
	description, _, _ := strings.Cut(r.Description, ". ")
	if description == "" {
		return r.Name
	}
	return r.Name + " (" + card.Clip(strings.TrimSuffix(description, "."), maxPhrase) + ")"
}

// gate follows a capability's name.
func (r *Rule) gate() string {
	switch {
	case r.PlanReview:
		return "needs approval twice: first of its plan, then to run"
	case !r.gated():
		return "runs at once without asking: no approval is needed"
	case r.Release:
		return "needs approval each time, and starts as soon as it is approved"
	}
	return "needs approval each time"
}

// obstacle says why a capability cannot run, and the remedy.
func (r *Rule) obstacle() string {
	switch {
	case r.Missing != "" && r.NotSetUp:
		return sentences(r.Name+" is unavailable because it is not set up:", sentence(r.Missing), sentence(r.Remediation))
	case r.Missing != "":
		return sentences(r.Name+" is unavailable:", sentence(r.Missing), sentence(r.Remediation))
	case r.Down != "":
		return r.Name + " cannot run while " + r.Provider + " is down: " + sentence(r.Down)
	}
	return ""
}

// limits words the parameters that have listed values or bounds, or all of them.
func (r *Rule) limits(all bool) string {
	var said []string
	if !all && strings.HasPrefix(r.Name, "files_") {
		return "" // their bounds are only those of line numbers
	}
	for _, p := range r.Parameters {
		var allowed string
		switch {
		case len(p.Values) > 0:
			allowed = some(p.Values[:min(len(p.Values), maxNames)], len(p.Values))
		case p.Min != "" && p.Max != "":
			allowed = "from " + p.Min + " to " + p.Max
		case p.Min != "":
			allowed = "at least " + p.Min
		case p.Max != "":
			allowed = "at most " + p.Max
		case !all:
			continue
		case p.Type == card.PathValue:
			allowed = "a path inside the workspace or a named root"
		default:
			allowed = "any " + string(p.Type) + " value"
		}
		said = append(said, "Allowed for "+p.Name+": "+allowed+".")
	}
	return sentences(said...)
}

func (r *Rule) row() card.Row {
	row := card.Row{Label: r.Name, Value: sentences(sentence(r.Description), "It "+r.gate()+".", r.limits(false), r.obstacle())}
	if r.obstacle() != "" {
		row.Tone = card.Warning
	}
	return row
}

// excludes reports whether no parameter could take a word of the question.
func (r *Rule) excludes(word string) bool {
	number, err := strconv.Atoi(word) // parsing fractions would add 25 KB to the core
	beyond := func(bound string, sign int) bool {
		limit, err := strconv.Atoi(bound)
		return err == nil && sign*number > sign*limit
	}
	limited := false
	for _, p := range r.Parameters {
		switch numeric := p.Type == card.IntegerValue || p.Type == card.NumberValue; {
		case slices.ContainsFunc(p.Values, func(value string) bool { return strings.EqualFold(value, word) }):
			return false
		case len(p.Values) > 0:
			limited = true
		case numeric && err == nil && (beyond(p.Min, -1) || beyond(p.Max, 1)):
			limited = true
		case numeric && err == nil, p.Type == card.TextValue, p.Type == card.PathValue:
			return false
		}
	}
	return limited && word != "" && !strings.Contains(strings.ToLower(r.Name+" "+r.Description), strings.ToLower(word))
}

// refusedValue is what the question would give a capability that it does not take.
func (in *Inquiry) refusedValue(r *Rule) string {
	for _, value := range in.Query.Values {
		if r.excludes(value.Value) {
			return value.Value
		}
	}
	named := slices.ContainsFunc(in.Query.Values, func(v card.Param) bool { return isName(v.Value) })
	if target := in.Query.Target; r.excludes(target) && (!named || !isName(target)) && !strings.Contains(target, " ") {
		return target
	}
	return ""
}

// namedRules answers for each capability that the question names.
func (in *Inquiry) namedRules(who *Principal) string {
	q, all := &in.Query, in.Rulebook.Rules
	var said []string
	switch {
	case q.Requester != "" && who == nil:
		said = append(said, in.stranger())
	case q.Verb != "" && len(q.Capabilities) == 0:
		said = append(said, `No capability here matches "`+in.unmatched()+`". The nearest:`)
	}
	if len(all) > maxRules && q.Want != card.WantAvailability {
		general, _ := in.generalRules(who)
		return sentences(append(said, general)...)
	}
	for i := range all[:min(len(all), maxRules)] {
		r := &all[i]
		if refused := in.refusedValue(r); refused != "" && len(all) == 1 {
			said = append(said, `"`+card.Clip(refused, maxValue)+`" is not a value that `+r.label()+" allows.", r.limits(false), "It "+r.gate()+".")
		} else {
			said = append(said, in.explain(r, who))
		}
	}
	return sentences(said...)
}

func (in *Inquiry) explain(r *Rule, who *Principal) string {
	gate := r.label() + " " + r.gate() + "."
	switch want := in.Query.Want; {
	case r.Adapter == "":
		return r.label() + " is only a record: no adapter runs it."
	case want == card.WantValues && len(r.Parameters) == 0:
		return r.label() + " takes no values."
	case want == card.WantValues:
		return sentences(r.limits(true), "That is for "+r.label()+".", r.obstacle())
	case want == card.WantDescription:
		return sentences(r.Name+": "+sentence(r.Description), "It "+r.gate()+".", r.limits(true), r.obstacle())
	case want == card.WantExpiry && r.gated():
		return "A review of " + r.label() + " waits " + span(r.Waits) + ", and then expires."
	case want == card.WantUndo && strings.HasPrefix(r.Name, "files_") && !r.ReadOnly:
		return r.label() + ` can be undone, with "ancient undo" and a review of its own.`
	case want == card.WantUndo:
		return "Ancient keeps nothing that would undo " + r.label() + ", unless its review says so."
	case want == card.WantAccess:
		return sentences(in.access(who), gate)
	case who != nil && who.Role == card.Observer:
		return "No. " + who.Name + " is an observer, and cannot request " + r.label() + " or anything else."
	case r.Barred:
		return "No. The token of " + who.nameOr(in.Viewer.Principal) + " does not cover " + r.label() + "."
	case r.obstacle() != "":
		return sentences(r.obstacle(), "Once it can run, "+gate)
	case want == card.WantAvailability:
		return sentences(r.label()+" is available, and "+r.gate()+".", r.limits(false))
	case who != nil:
		return sentences(in.opener(who.Name)+" can request "+r.label()+", which "+r.gate()+".", r.limits(false))
	case want == card.WantAbility:
		// It says what the capability does, since the match to the question may be loose.
		does := Step{Text: r.Description}
		return sentences("Ancient can "+does.phrase()+" with "+r.Name+", which "+r.gate()+".", r.limits(false))
	}
	return gate
}

func (p *Principal) nameOr(name string) string {
	if p == nil {
		return name
	}
	return p.Name
}

// generalRules answers a question that names no capability, or many, and returns those that it speaks of.
func (in *Inquiry) generalRules(who *Principal) (string, []Rule) {
	pick := func(keep func(*Rule) bool) []Rule {
		return slices.DeleteFunc(slices.Clone(in.Rulebook.Rules), func(r Rule) bool { return r.Adapter == "" || r.Barred || !keep(&r) })
	}
	gated := pick(func(r *Rule) bool { return r.gated() && !r.NotSetUp })
	changing := pick(func(r *Rule) bool { return !r.gated() && !r.ReadOnly })
	reading := pick(func(r *Rule) bool { return !r.gated() && r.ReadOnly })
	needApproval := names(gated, false, " needs approval.", " need approval.")
	ungated := sentences(
		names(changing, true, " runs without approval, and can change things.", " run without approval, and can change things."),
		names(reading, false, " runs without approval, and only reads.", " run without approval, and only read."))
	if in.Rulebook.Total > len(in.Rulebook.Rules) {
		ungated += " That is among the first " + strconv.Itoa(len(in.Rulebook.Rules)) + " of " + strconv.Itoa(in.Rulebook.Total) +
			`; "ancient capabilities" lists them all.`
	}
	switch want := in.Query.Want; {
	case who != nil && who.Role == card.Observer:
		return in.access(who), nil
	case want == card.WantUngated && ungated == "":
		return "Nothing runs without approval.", nil
	case want == card.WantUngated && len(changing) == 0:
		return ungated + " Whatever changes something needs approval.", reading
	case want == card.WantUngated:
		return ungated, slices.Concat(changing, reading)
	case want == card.WantGate && len(gated) == 0:
		return sentences("None of these needs approval.", ungated), slices.Concat(changing, reading)
	case want == card.WantExpiry:
		return expiries(gated), nil
	case want == card.WantUndo:
		return `A change to a file can be undone, with "ancient undo" and a review of its own. Any other review says whether its action can be.`, nil
	case want == card.WantAvailability:
		return availability(pick(func(r *Rule) bool { return r.obstacle() != "" }))
	case who != nil:
		return sentences(in.access(who), needApproval, ungated), slices.Concat(gated, changing, reading)
	}
	return sentences(needApproval, ungated), slices.Concat(gated, changing, reading)
}

// names lists capabilities as the subject of a sentence.
func names(rules []Rule, described bool, singular, plural string) string {
	if len(rules) == 0 {
		return ""
	}
	listed := make([]string, min(len(rules), maxNames))
	for i := range listed {
		if listed[i] = rules[i].Name; described && len(rules) <= 2*maxRules {
			listed[i] = rules[i].label()
		}
	}
	return some(listed, len(rules)) + agree(len(rules), singular, plural)
}

func expiries(gated []Rule) string {
	const day = 24 * 60 * 60
	said := []string{"A review waits a day (24 hours), and then expires without running."}
	for i := range gated {
		if r := &gated[i]; r.Waits != day && len(said) <= maxRules {
			said = append(said, "One of "+r.Name+" waits "+span(r.Waits)+".")
		}
	}
	return sentences(said...)
}

func availability(lacking []Rule) (string, []Rule) {
	if len(lacking) == 0 {
		return "None of those capabilities is known to lack anything.", nil
	}
	var said []string
	for i := range lacking[:min(len(lacking), maxRules)] {
		said = append(said, lacking[i].obstacle())
	}
	if rest := len(lacking) - len(said); rest > 0 {
		said = append(said, count(rest, "more is", "more are")+" unavailable.")
	}
	return sentences(said...), lacking
}

// deciders says who may approve.
func (in *Inquiry) deciders(who *Principal) string {
	switch {
	case who != nil && who.Role == card.Operator:
		return in.opener(who.Name) + " can approve, as an operator: an operator decides their own requests and those of their agents."
	case who != nil:
		return "No. " + in.is(who) + " and cannot approve anything, not even a request of their own. Only the operator can: " + in.name(who.Owner) + "."
	}
	var operators []string
	for _, p := range in.Principals {
		if p.Role == card.Operator {
			operators = append(operators, in.name(p.Name))
		}
	}
	return "Only an operator can approve: " + series(operators) + `. An agent or an observer never can, and saying "yes" does not: ` +
		"it takes the review's own button or exact command."
}

func (in *Inquiry) is(who *Principal) string {
	if who.Name == in.Viewer.Principal {
		return "You are an " + string(who.Role)
	}
	return who.Name + " is an " + string(who.Role)
}

// access says who holds a token, or what one of them may do.
func (in *Inquiry) access(who *Principal) string {
	if who == nil {
		holders := make([]string, min(len(in.Principals), maxNames))
		for i := range holders {
			holders[i] = in.Principals[i].Name + " (" + string(in.Principals[i].Role) + ")"
		}
		if in.Viewer.Role != card.Operator {
			return "You may know of " + series(holders) + ". Only an operator is told of everyone who has access."
		}
		return count(len(in.Principals), "principal has", "principals have") + " access: " + some(holders, len(in.Principals)) + "."
	}
	said := in.is(who) + ", who can ask questions, but cannot request or approve anything."
	switch who.Role {
	case card.Operator:
		said = in.is(who) + ", who can request, approve and run actions."
	case card.Agent:
		said = in.is(who) + ", who can request actions but never approve one: the operator (" + in.name(who.Owner) + ") decides."
	}
	if at := slices.IndexFunc(in.Peers, func(p Peer) bool { return p.Principal == who.Name }); at >= 0 {
		said += " Connected now, over " + in.Peers[at].Transport + "."
	} else if len(in.Peers) > 0 && len(in.Peers) < maxNames { // a longer list is cut
		said += " Not connected now."
	}
	if len(who.Capabilities) > 0 {
		said += " The token is limited to " + series(who.Capabilities) + "."
	}
	if len(who.Devices) > 1 {
		said += " The tokens are " + series(who.Devices) + "."
	}
	return said
}
