package inquiry

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

const (
	// maxListed bounds a report's lists of capabilities and principals; the catalog has them all.
	maxListed = 50
	// maxNamed bounds the faults of one kind that a report names.
	maxNamed = 5
	// A failure that nothing has mended counts against health for this long.
	failedChangeCounts = 7 * 24 * time.Hour
	failedReadCounts   = 24 * time.Hour
)

// standing is what the reports derive from one survey.
type standing struct {
	survey *Survey
	zone   string

	work     oracle.Work
	registry oracle.Registry
	calls    map[string]card.Call
}

// addReports adds the state that the general reports are made from.
func (s *search) addReports(in *oracle.Inquiry) {
	in.Now, in.Host, in.Log = s.now.Unix(), s.Runtime.Host(), s.Runtime.Log()
	current := s.standing(in.Log.Integrity)
	in.Work, in.Registry, in.Providers = current.work, current.registry, current.survey.Providers
	in.Log.Recovered = current.survey.Recovered
	if s.calls == nil {
		s.calls = current.calls
	}
	if in.Work.Problem != "" && in.Log.Problem == "" {
		in.Log.Integrity, in.Log.Problem = oracle.Unwritable, in.Work.Problem
	}
	if s.asker.Role != card.Operator {
		in.Log.Changes = nil
	}
	need := oracle.Needs(in.Intents)
	if need&oracle.NeedCapabilities != 0 {
		in.Registry.Capabilities, in.Registry.Observations = s.listed(current.survey.Rules, in.Topic)
	}
	if need&oracle.NeedPeers != 0 {
		in.Peers = s.peers()
	}
	if need&oracle.NeedPrincipals != 0 {
		in.Principals = s.principals(in.Query.Requester)
	}
	if f, ok := s.desk.focus.Peek(in.Viewer); ok && in.Topic == card.TopicFocus {
		in.Focus = f.Focus
	}
}

// peers are the connected principals. An observer knows itself and its operator, and gets the others as "agent 2".
func (s *search) peers() []oracle.Peer {
	peers := s.Runtime.Peers(s.asker)
	if s.asker.Role != card.Observer {
		return peers
	}
	labels, counts := map[string]string{s.asker.Principal: s.asker.Principal, s.asker.Scope.Owner: s.asker.Scope.Owner}, map[card.Role]int{}
	for i, peer := range peers {
		if labels[peer.Principal] == "" {
			counts[peer.Role]++
			labels[peer.Principal] = string(peer.Role) + " " + strconv.Itoa(counts[peer.Role])
		}
		peers[i].Principal = labels[peer.Principal]
	}
	return peers
}

func (s *search) standing(integrity oracle.Integrity) *standing {
	survey := s.Runtime.Survey(s.asker)
	if last, ok := s.desk.standings.Get(s.asker.Token); ok && last.survey == survey && last.zone == s.asker.Zone.String() {
		return last
	}
	current := &standing{survey: survey, zone: s.asker.Zone.String(), work: survey.Work, registry: s.summarise(survey.Rules)}
	// The history cannot be searched until the log has been audited, and a report does not wait for that.
	if integrity == oracle.Auditing || current.work.Problem != "" {
		return current
	}
	failures := s.desk.newSearch(s.asker)
	if failures.addFailures(&current.work); failures.err != nil && integrity != oracle.Broken {
		current.work = oracle.Work{Problem: failures.err.Error()}
	}
	current.calls = failures.calls
	s.desk.standings.Add(s.asker.Token, current)
	return current
}

// addFailures leaves out what a person cancelled, and unknown outcomes, which are reported apart.
func (s *search) addFailures(work *oracle.Work) {
	for _, filter := range [...]history.Filter{
		{Changes: true, Since: s.now.Add(-failedChangeCounts).UnixMicro()},
		{Reads: true, Since: s.now.Add(-failedReadCounts).UnixMicro()},
	} {
		filter.Scope, filter.Standing, filter.Unmended = s.asker.Scope, card.WentWrong, true
		page := s.page(filter, 4*maxNamed)
		work.Failed += page.Total
		for i := range page.Rows {
			row := &page.Rows[i]
			if row.Outcome == card.OutcomeCancelled || row.Outcome == card.OutcomeUnknown {
				work.Failed--
			} else if len(work.Failures) < maxNamed {
				work.Failures = append(work.Failures, s.event(row, &filter))
			}
		}
	}
}

func (s *search) summarise(rules []oracle.Rule) (r oracle.Registry) {
	for i := range rules {
		c := &rules[i]
		switch {
		case c.Adapter == "":
			r.Records++
			continue
		case !card.Covers(s.asker.May, c.Name):
			continue
		case c.Mode == card.AutoExecute && !c.PlanReview:
			r.Auto++
			if !c.ReadOnly {
				r.UngatedCount++
				r.Ungated = few(r.Ungated, c.Name)
			}
		default:
			r.Gated++
		}
		if c.Missing != "" {
			r.Unavailable++
			if c.NotSetUp {
				r.NotSetUp = append(r.NotSetUp, c.Name)
			} else {
				r.Broken = few(r.Broken, card.Capability{Name: c.Name, Missing: c.Missing, Remediation: c.Remediation})
			}
		}
		if !slices.Contains(r.Adapters, c.Adapter) {
			r.Adapters = append(r.Adapters, c.Adapter)
		}
	}
	return r
}

func few[T any](list []T, item T) []T {
	if len(list) < maxNamed {
		return append(list, item)
	}
	return list
}

func (s *search) listed(rules []oracle.Rule, topic string) (capabilities []card.Capability, subjects []card.Subject) {
	keeper := topic == card.TopicKeeperRecords || topic == card.TopicKeeperState
	for i := 0; i < len(rules) && len(capabilities) < maxListed; i++ {
		c := &rules[i].Capability
		if (c.Adapter == "" || card.Covers(s.asker.May, c.Name)) && (!keeper || strings.HasPrefix(c.Name, "keeper")) {
			capabilities = append(capabilities, *c)
		}
	}
	for _, subject := range s.Registry.Vocabulary().Subjects {
		if len(subjects) < maxListed && s.Registry.Readable(s.asker, subject.Name) {
			subjects = append(subjects, card.Subject{Name: subject.Name, Description: subject.Description})
		}
	}
	return capabilities, subjects
}

// principals are the first of those that the asker may know, and the one that the question names.
func (s *search) principals(named string) []oracle.Principal {
	all := s.Runtime.Principals(s.asker)
	listed := all[:min(len(all), maxListed)]
	if at := slices.IndexFunc(all, func(p oracle.Principal) bool { return p.Name == s.principal(named) }); at >= maxListed {
		return append(slices.Clone(listed), all[at])
	}
	return listed
}
