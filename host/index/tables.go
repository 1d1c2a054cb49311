package index

import (
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/wasm/card"
)

// field is a property of an action that a filter can ask for.
type field int

const (
	byOwner field = iota
	byRequester
	byChannel
	byCapability
	byState
	// These have no value.
	isChange
	isApproved
	isDecided
	isCancelled
	isUnreviewed
	isUndone
)

type key struct {
	field field
	value string
}

// entry is one state of an action. Entries are numbered in the log's order, and
// an action that changes gets a new one, so bitmaps only grow at their ends.
type entry struct {
	id      id
	record  int64
	updated int64
}

// id is an action's id as a number, which takes a quarter of the memory.
type id uint64

// parseID returns zero for anything but an action's id.
func parseID(text string) id {
	digits, ok := strings.CutPrefix(text, action.Prefix)
	n, err := strconv.ParseUint("1"+digits, 16, 64) // the 1 keeps leading zeros
	if !ok || err != nil {
		return 0
	}
	return id(n)
}

func (i id) String() string { return action.Prefix + strconv.FormatUint(uint64(i), 16)[1:] }

type group struct {
	capability, requester string
	state                 card.State
}

type tables struct {
	// watermark is the first record that has not been read.
	watermark int64

	entries []entry
	// runs are the numbers at which times start to rise: the first, and each
	// one after the clock was set back.
	runs []int
	// byID and current hold each action's latest entry.
	byID    map[id]uint32
	current *roaring.Bitmap

	fields map[key]*roaring.Bitmap
	groups map[group]*roaring.Bitmap
	vocabulary

	// unmended are the failures that no success has followed; failed has them by what they tried.
	unmended *roaring.Bitmap
	failed   map[string][]uint32
	undoneBy map[string]string
	// prunedUntil has, for each owner, the time of the latest pruned action.
	prunedUntil map[string]int64
}

func newTables() *tables {
	return &tables{
		byID: map[id]uint32{}, current: roaring.New(),
		fields: map[key]*roaring.Bitmap{}, groups: map[group]*roaring.Bitmap{},
		vocabulary: vocabulary{byStart: map[string]map[string]word{}},
		unmended:   roaring.New(), failed: map[string][]uint32{}, undoneBy: map[string]string{}, prunedUntil: map[string]int64{},
	}
}

// with returns the entries that have a key. The caller must not change them.
func (t *tables) with(k key) *roaring.Bitmap {
	if found := t.fields[k]; found != nil {
		return found
	}
	return roaring.New()
}

func mark[K comparable](bitmaps map[K]*roaring.Bitmap, k K, n uint32) {
	bitmap := bitmaps[k]
	if bitmap == nil {
		bitmap = roaring.New()
		bitmaps[k] = bitmap
	}
	bitmap.Add(n)
}

func (t *tables) add(o *ledger.Outline) {
	n := t.append(&o.Row)
	mark(t.groups, group{o.Capability, o.Requester, o.State}, n)
	for _, k := range [...]key{
		{byOwner, o.Owner}, {byRequester, o.Requester}, {byChannel, o.Channel},
		{byCapability, o.Capability}, {byState, string(o.State)},
	} {
		mark(t.fields, k, n)
	}
	approved, declined := decisions(o)
	for flag, holds := range [...]bool{
		isChange: changes(o), isApproved: approved, isDecided: approved || declined,
		isCancelled: o.Outcome == card.OutcomeCancelled, isUnreviewed: o.Reviews == "",
	} {
		if holds {
			mark(t.fields, key{field: field(flag)}, n)
		}
	}
	t.addText(n, o.Capability, o.Requester)
	if o.Plan == nil {
		t.prunedUntil[o.Owner] = max(t.prunedUntil[o.Owner], int64(o.Updated))
		return
	}
	t.addText(n, o.Plan.StatedObjective())
	if len(o.Plan.Steps) != 1 || o.Plan.Title != o.Plan.Steps[0].Label() {
		t.addText(n, o.Plan.Title)
	}
	if o.Latest != nil {
		t.addText(n, o.Latest.Detail)
		for _, review := range o.Latest.Reviews {
			t.addText(n, review.Reason)
		}
	}
	if undone, known := t.byID[parseID(o.Plan.Undoes)]; known && o.State == card.Completed {
		t.undoneBy[o.Plan.Undoes] = o.ID
		mark(t.fields, key{field: isUndone}, undone)
	}
	for i := range o.Plan.Steps {
		t.addStep(n, o, i)
	}
}

func (t *tables) append(row *ledger.Row) (n uint32) {
	if last := len(t.entries) - 1; last < 0 || int64(row.Updated) < t.entries[last].updated-sameMoment {
		t.runs = append(t.runs, last+1)
	}
	n = uint32(len(t.entries))
	updated := int64(row.Updated)
	if int(n) > t.runs[len(t.runs)-1] {
		updated = max(updated, t.entries[n-1].updated)
	}
	t.entries = append(t.entries, entry{parseID(row.ID), row.Record, updated})
	if earlier, known := t.byID[t.entries[n].id]; known {
		t.current.Remove(earlier)
	}
	t.byID[t.entries[n].id] = n
	t.current.Add(n)
	return n
}

// sameMoment is how far, in microseconds, actions that raced to commit may be out of order.
const sameMoment = 1_000_000

// longestText is how much of an objective or an error can be searched.
const longestText = 2000

func (t *tables) addText(n uint32, texts ...string) {
	for _, text := range texts {
		if text == "" {
			continue
		}
		for _, term := range history.IndexTerms(card.Clip(text, longestText)) {
			t.addWord(term, n, false)
		}
	}
}

func (t *tables) addStep(n uint32, o *ledger.Outline, i int) {
	step := describe(&o.Plan.Steps[i])
	if step.Capability != o.Capability {
		mark(t.fields, key{byCapability, step.Capability}, n)
		t.addText(n, step.Capability)
	}
	if workflow := o.Plan.Steps[i].Workflow; workflow != "" {
		mark(t.fields, key{byCapability, workflow}, n)
	}
	t.addText(n, step.Summary)
	for _, term := range names(step) {
		t.addWord(term, n, true)
	}
	done := o.State == card.Completed || o.Latest != nil && i < o.Latest.Step
	switch {
	case done && len(t.failed) > 0:
		tried := attempt(o.Owner, step)
		for _, failure := range t.failed[tried] {
			t.unmended.Remove(failure)
		}
		delete(t.failed, tried)
	case wentWrong(o.State) && o.Outcome != card.OutcomeCancelled && o.Latest != nil && i == o.Latest.Step:
		tried := attempt(o.Owner, step)
		t.failed[tried] = append(t.failed[tried], n)
		t.unmended.Add(n)
	}
}

func wentWrong(state card.State) bool { return slices.Contains(statesOf[card.WentWrong], state) }

func changes(o *ledger.Outline) bool {
	if o.Plan == nil {
		return o.Targets != "" || o.Reviews != ""
	}
	return !action.OnlyReads(o.Plan.Steps)
}

func decisions(o *ledger.Outline) (approved, declined bool) {
	if o.Latest == nil || o.Latest.Pruned {
		ran := o.State == card.Completed || o.State == card.Failed
		return ran && o.Reviews != "", o.State == card.Declined && o.Outcome == card.OutcomeNotRun
	}
	for _, review := range o.Latest.Reviews {
		approved = approved || review.State == card.ReviewApproved && review.Kind == card.ImplementationAuthorization
		declined = declined || review.State == card.ReviewDeclined
	}
	return approved, declined
}
