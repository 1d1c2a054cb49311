package bridge

import (
	"cmp"
	"slices"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

const (
	maxJobs, maxShown = 5, 3
	// maxUnderway is how many approved and running jobs are checked for a provider that is down.
	maxUnderway  = 200
	expiringSoon = time.Hour
)

// view is a survey as one token sees it. It is used again only while nothing
// that it was computed from has changed.
type view struct {
	inquiry.Survey
	version     int64
	health      *rubick.Health
	from, until action.Time
}

// Survey returns the open work and the readiness of the registry.
func (b *Bridge) Survey(asker *inquiry.Asker) *inquiry.Survey {
	actions, snapshot := b.parts.Ledger, b.parts.Registry.Snapshot()
	health, version, now, err := snapshot.Health(), actions.Version(), actions.Now(), actions.Check()
	last, _ := b.views.Get(asker.Token)
	if last != nil && err == nil && last.version == version && last.health == health && last.from <= now && now < last.until {
		return &last.Survey
	}
	v := &view{version: version, health: health, from: now, until: now.Add(time.Second)}
	v.Providers, v.Rules = health.Providers, health.Rules
	if err == nil {
		s := b.newSurvey(asker)
		s.view, s.snapshot = v, snapshot
		err = s.run()
	}
	if err != nil {
		v.Work, v.Recovered, v.until = oracle.Work{Problem: err.Error()}, nil, 0
	}
	b.views.Add(asker.Token, v)
	return &v.Survey
}

// Open holds the first few actions that wait for a decision or to be run.
func (b *Bridge) Open(asker *inquiry.Asker) (work oracle.Work) {
	s := b.newSurvey(asker)
	if s.actions.Check() != nil {
		return work
	}
	var awaiting, approved []*ledger.Row
	awaiting, work.Awaiting = s.inState(card.AwaitingLich, maxShown)
	approved, work.Approved = s.inState(card.Approved, maxShown)
	work.Open = slices.Concat(s.jobs(approved), s.jobs(awaiting))
	return work
}

// Decidable holds the first few actions that an operator could decide or run in this channel.
func (b *Bridge) Decidable(asker *inquiry.Asker) oracle.Work {
	s := b.newSurvey(asker)
	if asker.Role != card.Operator || s.actions.Check() != nil {
		return oracle.Work{}
	}
	rows, total, _ := s.actions.Page(func(lane ledger.Lane) bool {
		return lane.State != card.Executing && lane.Owner == asker.Principal && lane.Channel == asker.Channel
	}, s.now, ledger.Position{}, maxShown)
	return oracle.Work{Open: s.jobs(rows), Awaiting: total}
}

func (b *Bridge) newSurvey(asker *inquiry.Asker) *survey {
	return &survey{Bridge: b, actions: b.parts.Ledger, token: callerOf(asker).Token, now: b.parts.Ledger.Now()}
}

// survey computes a view's work.
type survey struct {
	*Bridge
	actions  *ledger.Ledger
	view     *view
	token    *access.Token
	snapshot *rubick.Snapshot
	now      action.Time
	err      error
}

func (s *survey) sees(lane ledger.Lane) bool {
	return s.token.Sees(lane.Owner, lane.Requester, lane.Channel)
}

func (s *survey) inState(state card.State, limit int) (rows []*ledger.Row, total int) {
	rows, total, _ = s.actions.Page(func(lane ledger.Lane) bool { return lane.State == state && s.sees(lane) }, s.now, ledger.Position{}, limit)
	return rows, total
}

func (s *survey) run() error {
	work := &s.view.Work
	var awaiting, approved, executing []*ledger.Row
	awaiting, work.Awaiting = s.inState(card.AwaitingLich, maxJobs)
	approved, work.Approved = s.inState(card.Approved, maxUnderway)
	executing, work.Executing = s.inState(card.Executing, maxUnderway)
	work.Open = slices.Concat(s.jobs(awaiting), s.jobs(approved), s.jobs(executing))
	work.Stranded = s.stranded(slices.Concat(approved, executing))

	expiring := s.actions.Expiring(s.sees, s.now, maxJobs)
	if len(expiring) > 0 {
		s.view.until = min(s.view.until, expiring[0].Expires)
	}
	work.Expiring = s.jobs(slices.DeleteFunc(expiring, func(row *ledger.Row) bool { return row.Expires.Sub(s.now) >= expiringSoon }))

	ended, unknown := s.actions.Ended(s.sees)
	work.Recent = s.jobs(ended)
	work.Unknown = s.jobs(slices.DeleteFunc(unknown, func(row *ledger.Row) bool { return s.now.Sub(row.Updated) > ledger.UnknownFor }))

	for _, conflict := range s.actions.Conflicts(s.sees, maxJobs) {
		if s.token.Role == card.Observer {
			conflict.Target = ""
		}
		work.Conflicts = append(work.Conflicts, oracle.Conflict{Target: card.Clip(conflict.Target, 160), Count: conflict.Count, Actions: conflict.Actions})
	}
	for _, id := range s.parts.Interrupted() {
		a, err := s.actions.Get(id)
		if s.err = cmp.Or(s.err, err); err == nil && len(s.view.Recovered) < maxJobs && s.token.Sees(a.Plan.Owner, a.Plan.Requester, a.Plan.Channel) {
			s.view.Recovered = append(s.view.Recovered, s.job(newBrief(a)))
		}
	}
	return s.err
}

// brief returns nil if the action cannot be read, which fails the survey.
func (s *survey) brief(row *ledger.Row) *brief {
	if known, ok := s.briefs.Get(row.Record); ok {
		return known
	}
	a, err := s.actions.Get(row.ID)
	if err != nil {
		s.err = err
		return nil
	}
	b := newBrief(a)
	s.briefs.Add(a.Record, b)
	return b
}

func (s *survey) jobs(rows []*ledger.Row) (jobs []oracle.Job) {
	for _, row := range rows[:min(len(rows), maxJobs)] {
		if b := s.brief(row); b != nil {
			jobs = append(jobs, s.job(b))
		}
	}
	return jobs
}

// job is a brief as this token may see it now.
func (s *survey) job(b *brief) oracle.Job {
	job := b.Job
	if s.token.Role == card.Observer {
		job.Requester, job.Summary, job.Detail, job.Review = "", "", "", ""
	} else if job.State == card.Executing {
		job.Detail = card.Clip(cmp.Or(s.actions.Progress(job.ID).Text, job.Detail), maxDetail)
	}
	return job
}

// stranded finds approved and running work that a recheck would now stop.
func (s *survey) stranded(rows []*ledger.Row) (jobs []oracle.Job) {
	problems := map[string]string{}
	for _, row := range rows {
		b := s.brief(row)
		if b == nil || len(jobs) == maxJobs {
			break
		}
		for _, capability := range b.remaining {
			if _, known := problems[capability]; !known {
				problems[capability] = s.problem(capability)
			}
			if problems[capability] != "" {
				jobs = append(jobs, s.job(b))
				jobs[len(jobs)-1].Detail = problems[capability]
				break
			}
		}
	}
	return jobs
}

func (s *survey) problem(capability string) string {
	entry, err := s.snapshot.Lookup(capability)
	if err != nil {
		return card.Clip(s.snapshot.Secrets.Redact(err.Error()), maxDetail)
	}
	if problem := s.view.health.Problem(entry.Provider); problem != "" {
		return entry.Provider + " is down: " + problem
	}
	return ""
}
