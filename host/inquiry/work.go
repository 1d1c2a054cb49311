package inquiry

import (
	"cmp"
	"slices"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

const (
	maxJobs      = 5
	expiringSoon = time.Hour
)

// view is the work and the registry as one token sees them. It is used again
// only while nothing that it was computed from has changed.
type view struct {
	version     int64
	health      *rubick.Health
	from, until action.Time

	work      oracle.Work
	recovered []oracle.Job
	registry  oracle.Registry
}

func (d *Desk) view(token *access.Token, snapshot *rubick.Snapshot, now action.Time) *view {
	health, version := snapshot.Health(), d.Actions.Version()
	err := d.Actions.Check()
	last, _ := d.views.Get(token.ID)
	if last != nil && err == nil && last.version == version && last.health == health && last.from <= now && now < last.until {
		return last
	}
	v := &view{version: version, health: health, from: now, until: now.Add(time.Second)}
	if last != nil && last.health == health {
		v.registry = last.registry
	} else {
		v.registry = summarise(token, health)
	}
	if err == nil {
		s := survey{Desk: d, view: v, token: token, snapshot: snapshot, now: now}
		err = s.run()
	}
	if err != nil {
		v.work, v.recovered, v.until = oracle.Work{Problem: err.Error()}, nil, 0
	}
	d.views.Add(token.ID, v)
	return v
}

// survey computes a view's work.
type survey struct {
	*Desk
	view     *view
	token    *access.Token
	snapshot *rubick.Snapshot
	now      action.Time
	err      error
}

func (s *survey) sees(row *ledger.Row) bool {
	return s.token.Sees(row.Owner, row.Requester, row.Channel)
}

func (s *survey) run() error {
	work := &s.view.work
	var awaiting, approved, executing, expiring, underway, contested []*ledger.Row
	s.Actions.EachOpen(func(row *ledger.Row, shared bool) {
		if !s.sees(row) || row.Lapsed(s.now) {
			return
		}
		switch row.State {
		case card.AwaitingLich:
			work.Awaiting, awaiting = work.Awaiting+1, few(awaiting, row)
		case card.Approved:
			work.Approved, approved, underway = work.Approved+1, few(approved, row), append(underway, row)
		default:
			work.Executing, executing, underway = work.Executing+1, few(executing, row), append(underway, row)
		}
		if row.Waiting() && row.Expires.Sub(s.now) < expiringSoon {
			expiring, s.view.until = few(expiring, row), min(s.view.until, row.Expires)
		}
		if shared {
			contested = append(contested, row)
		}
	})
	ended, unknown := s.Actions.Ended(s.sees)
	unknown = slices.DeleteFunc(unknown, func(row *ledger.Row) bool { return s.now.Sub(row.Updated) > ledger.UnknownFor })

	work.Open = slices.Concat(s.jobs(awaiting), s.jobs(approved), s.jobs(executing))
	work.Recent, work.Unknown, work.Expiring = s.jobs(ended), s.jobs(unknown), s.jobs(expiring)
	work.Stranded, work.Conflicts = s.stranded(underway), s.conflicts(contested)
	for _, id := range s.Interrupted() {
		if a := s.get(id); a != nil && s.token.Sees(a.Plan.Owner, a.Plan.Requester, a.Plan.Channel) {
			s.view.recovered = few(s.view.recovered, s.job(a))
		}
	}
	return s.err
}

func few[T any](list []T, item T) []T {
	if len(list) < maxJobs {
		return append(list, item)
	}
	return list
}

func (s *survey) get(id string) *action.Action {
	a, err := s.Actions.Get(id)
	s.err = cmp.Or(s.err, err)
	return a
}

func (s *survey) jobs(rows []*ledger.Row) (jobs []oracle.Job) {
	for _, row := range rows[:min(len(rows), maxJobs)] {
		if a := s.get(row.ID); a != nil {
			jobs = append(jobs, s.job(a))
		}
	}
	return jobs
}

func (s *survey) job(a *action.Action) oracle.Job {
	job := oracle.Job{
		ID: a.ID, Capability: a.Plan.Capability, Requester: a.Plan.Requester, Channel: a.Plan.Channel,
		State: a.State, Outcome: a.Outcome, StepsDone: a.Step, Steps: len(a.Plan.Steps), UpdatedAt: a.Updated.Unix(),
	}
	if a.State == card.Completed {
		job.StepsDone = job.Steps
	}
	if a.Waiting() {
		job.ExpiresAt = a.Review().Expires.Unix()
	}
	if s.token.Role == card.Observer {
		return job
	}
	job.Summary, job.Detail = a.Summary(), cmp.Or(s.Actions.Progress(a.ID).Text, a.Detail)
	if a.State != card.Completed && a.Step < len(a.Plan.Steps) {
		job.Summary = a.Plan.Steps[a.Step].Summary
	}
	job.Summary, job.Detail = card.Clip(job.Summary, 160), card.Clip(job.Detail, 300)
	if a.State == card.AwaitingLich {
		job.Review = a.Review().ID
	}
	return job
}

// stranded finds approved and running work that a recheck would now stop.
func (s *survey) stranded(rows []*ledger.Row) (jobs []oracle.Job) {
	problems := map[string]string{}
	problem := func(capability string) string {
		if _, known := problems[capability]; !known {
			problems[capability] = s.problem(capability)
		}
		return problems[capability]
	}
	for _, row := range rows {
		// Only a plan of several capabilities has to be read to know them.
		if entry, err := s.snapshot.Lookup(row.Capability); err == nil && entry.Calls == nil && problem(row.Capability) == "" {
			continue
		}
		a := s.get(row.ID)
		if a == nil || len(jobs) == maxJobs {
			break
		}
		remaining := a.Plan.Steps[a.Step:]
		if at := slices.IndexFunc(remaining, func(step action.Step) bool { return problem(step.Capability) != "" }); at >= 0 {
			job := s.job(a)
			job.Detail = problem(remaining[at].Capability)
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func (s *survey) problem(capability string) string {
	entry, err := s.snapshot.Lookup(capability)
	if err != nil {
		return card.Clip(s.snapshot.Secrets.Redact(err.Error()), 300)
	}
	if problem := s.view.health.Problem(entry.Provider); problem != "" {
		return entry.Provider + " is down: " + problem
	}
	return ""
}

func (s *survey) conflicts(rows []*ledger.Row) (conflicts []oracle.Conflict) {
	at := map[string]int{}
	for _, row := range rows {
		for target := range row.EachTarget {
			i, known := at[target]
			if !known {
				i, at[target], conflicts = len(conflicts), len(conflicts), append(conflicts, oracle.Conflict{})
				if s.token.Role != card.Observer {
					conflicts[i].Target = card.Clip(target, 160)
				}
			}
			conflicts[i].Count++
			conflicts[i].Actions = few(conflicts[i].Actions, row.ID)
		}
	}
	conflicts = slices.DeleteFunc(conflicts, func(c oracle.Conflict) bool { return c.Count < 2 })
	return conflicts[:min(len(conflicts), maxJobs)]
}
