package inquiry

import (
	"cmp"
	"slices"
	"time"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// event is a row as the asker may see it, in their time zone. An observer gets
// no names, and an agent is not told of devices.
func (s *search) event(row *history.Row, filter *history.Filter) oracle.Event {
	updated := s.local(row.Updated)
	e := oracle.Event{
		HistoryRow: card.HistoryRow{
			ID: row.ID, Title: row.Capability, Capability: row.Capability, State: row.State, Outcome: row.Outcome,
			CreatedAt: s.local(row.Created).Format(time.RFC3339), UpdatedAt: updated.Format(time.RFC3339), Pruned: row.Pruned,
		},
		DaysAgo: daysBetween(updated, s.now), Weekday: int(updated.Weekday()), ReadOnly: row.ReadOnly,
		Seconds: (row.Updated - max(row.Created, row.Decided)) / 1e6,
	}
	if row.State.Open() {
		e.Seconds = (s.now.UnixMicro() - row.Created) / 1e6
	}
	if s.asker.Role == card.Observer {
		return e
	}
	e.Title, e.Requester, e.Decider = card.Clip(cmp.Or(row.Title, row.Capability), maxText), row.Requester, row.Decider
	e.Objective, e.Reason = card.Clip(row.Objective, maxText), card.Clip(row.Reason, maxText)
	e.Undoable, e.UndoneBy = row.Undoable && row.UndoneBy == "", row.UndoneBy
	if row.State == card.Failed || row.State == card.StateUnavailable {
		e.Error = card.Clip(row.Detail, maxText)
	}
	if row.Decided != 0 {
		e.DecidedAt = s.local(row.Decided).Format(time.RFC3339)
	}
	if s.asker.Role == card.Operator {
		e.Device = row.Device
	}
	s.addSteps(&e, row, filter)
	return e
}

func (s *search) local(micros int64) time.Time { return time.UnixMicro(micros).In(s.asker.Zone) }

// daysBetween counts midnights, whatever the clocks did meanwhile.
func daysBetween(from, to time.Time) int {
	date := func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }
	return int(date(to).Sub(date(from)).Hours()) / 24
}

// addSteps words the steps that the question is about, or a workflow as a whole.
func (s *search) addSteps(e *oracle.Event, row *history.Row, filter *history.Filter) {
	steps := row.Steps
	if row.StepsMatched > 0 && row.StepsMatched < row.StepCount {
		if matching := slices.DeleteFunc(slices.Clone(steps), func(step history.Step) bool { return !fits(step, filter) }); len(matching) > 0 {
			steps = matching
		}
	}
	if len(steps) == 0 {
		return
	}
	if s.calls == nil {
		s.calls = map[string]card.Call{}
	}
	s.calls[row.ID] = callOf(steps[0])
	e.Matched, e.StepCount = row.StepsMatched, row.StepCount
	narrowed := row.StepsMatched < row.StepCount
	e.StepsDone = narrowed && row.StepsMatched <= len(steps) && !slices.ContainsFunc(steps, func(step history.Step) bool { return !step.Done })
	e.Partly = row.State != card.Completed && !e.StepsDone && slices.ContainsFunc(steps, func(step history.Step) bool { return step.Done })

	whole := s.signature(row.Capability)
	if whole != nil && !narrowed && !isFileCapability(row.Capability) && row.StepCount > 1 && !sameCapability(steps, row.Capability) {
		e.Steps, e.StepCount = []oracle.Step{{Text: cmp.Or(whole.Description, whole.Name)}}, 1
		return
	}
	for _, step := range steps {
		worded := s.word(step)
		if len(e.Steps) < maxSteps && !slices.ContainsFunc(e.Steps, func(other oracle.Step) bool {
			return other.Text == worded.Text && slices.Equal(other.Params, worded.Params)
		}) {
			e.Steps = append(e.Steps, worded)
		}
	}
}

func sameCapability(steps []history.Step, capability string) bool {
	return slices.ContainsFunc(steps, func(step history.Step) bool { return step.Capability == capability })
}

func fits(step history.Step, filter *history.Filter) bool {
	var terms []string
	for _, value := range callOf(step).Params {
		terms = append(terms, history.IndexTerms(value.Value)...)
	}
	return (len(filter.Capabilities) == 0 || slices.Contains(filter.Capabilities, step.Capability)) && hasAll(terms, filter.Names)
}

// callOf gives a step's files the names that the file capabilities have for them.
func callOf(step history.Step) card.Call {
	call := card.Call{Capability: step.Capability, Params: slices.Clip(step.Params)}
	switch len(step.Files) {
	case 0:
	case 2:
		call.Params = append(call.Params, card.Param{Name: "from", Value: step.Files[0]}, card.Param{Name: "to", Value: step.Files[1]})
	default:
		call.Params = append(call.Params, card.Param{Name: "path", Value: step.Files[0]})
	}
	return call
}

func (s *search) word(step history.Step) oracle.Step {
	signature := s.signature(step.Capability)
	if signature == nil || isFileCapability(step.Capability) {
		return oracle.Step{Text: card.Clip(step.Summary, maxText), Literal: true}
	}
	return describe(signature, step.Params)
}

// describe puts values in the order in which their parameters were declared.
func describe(signature *card.Signature, values []card.Param) oracle.Step {
	const maxValues = 6
	place := func(value card.Param) int {
		return slices.IndexFunc(signature.Parameters, func(p card.Parameter) bool { return p.Name == value.Name })
	}
	values = first(values, maxValues)
	slices.SortStableFunc(values, func(a, b card.Param) int { return place(a) - place(b) })
	return oracle.Step{Text: card.Clip(cmp.Or(signature.Description, signature.Name), maxText), Params: values}
}
