package action_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/wasm/card"
)

func TestTimesPrintAsTheStandardLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		micros := random.Int64N(1 << random.IntN(57))
		want := time.UnixMicro(micros).UTC().Format("2006-01-02T15:04:05.000000Z")
		if got := action.Time(micros).String(); got != want {
			t.Fatalf("%d prints as %s, want %s", micros, got, want)
		}
	}
}

func TestAWaitLapsesAtItsEndAndWhenTheClockIsSetBack(t *testing.T) {
	opened := action.At(time.Now())
	for age, want := range map[time.Duration]bool{
		0: false, time.Hour - time.Microsecond: false, time.Hour: true,
		-5 * time.Minute: false, -5*time.Minute - time.Microsecond: true,
	} {
		if got := action.Lapsed(opened, opened.Add(time.Hour), opened.Add(age)); got != want {
			t.Errorf("at the age of %v, lapsed is %v", age, got)
		}
	}
}

func TestAnEndIsFinalAndTheGateCannotBeSkipped(t *testing.T) {
	in := func(state card.State) *action.Action {
		if state.Open() {
			return &action.Action{State: state}
		}
		return &action.Action{State: state, Outcome: card.OutcomeNotRun}
	}
	ends := []card.State{card.Completed, card.Declined, card.Expired, card.StateUnavailable, card.Failed}
	forbidden := [][2]*action.Action{
		{in(card.AwaitingLich), in(card.Executing)},
		{in(card.AwaitingLich), in(card.Completed)},
		{in(card.Approved), in(card.Completed)},
		{in(card.Executing), in(card.Approved)},
		{in(card.Executing), {State: card.Completed}},
		{new(action.Action), in(card.Approved)},
	}
	for _, end := range ends {
		for _, next := range append(ends, card.AwaitingLich, card.Approved, card.Executing) {
			forbidden = append(forbidden, [2]*action.Action{in(end), in(next)})
		}
	}
	for _, pair := range forbidden {
		if action.CheckTransition(pair[0], pair[1]) == nil {
			t.Errorf("%q may become %q", pair[0].State, pair[1].State)
		}
	}
}
