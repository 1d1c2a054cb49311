package index

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/wasm/card"
)

var statesOf = map[card.Standing][]card.State{
	card.Succeeded:   {card.Completed},
	card.WentWrong:   {card.Failed, card.StateUnavailable},
	card.WasDeclined: {card.Declined},
	card.WasExpired:  {card.Expired},
	card.Waiting:     {card.AwaitingLich, card.Approved},
	card.Running:     {card.Executing},
}

var flagOf = map[card.Standing]field{
	card.WasApproved: isApproved, card.Cancelled: isCancelled, card.Unasked: isUnreviewed, card.WasUndone: isUndone,
}

// search is read for a caller, who must be told if the store cannot be relied on.
func (x *Index) search(use func()) error {
	if err := x.read(use); err != nil {
		return err
	}
	return x.Ledger.Check()
}

// Find implements history.Reader. With a limit of zero it only counts.
func (x *Index) Find(filter history.Filter, cursor string, limit int) (page history.Page, err error) {
	after := int64(-1)
	if cursor != "" {
		if after, err = strconv.ParseInt(cursor, 36, 64); err != nil || after < 0 {
			return page, history.ErrCursor
		}
	}
	var found []entry
	var undoneBy []string
	err = x.search(func() {
		matches := x.match(filter)
		page.Total, page.PrunedUntil = int(matches.GetCardinality()), x.prunedUntil[filter.Owner]
		var more bool
		if found, more = x.page(matches, after, limit, filter.OldestFirst); more && len(found) > 0 {
			page.Cursor = strconv.FormatInt(found[len(found)-1].record, 36)
		}
		for _, e := range found {
			undoneBy = append(undoneBy, x.undoneBy[e.id.String()])
		}
	})
	if err != nil {
		return history.Page{}, err
	}
	for i, e := range found {
		row, err := x.row(e.id.String(), filter)
		if err != nil {
			return history.Page{}, err
		}
		row.UndoneBy = undoneBy[i]
		page.Rows = append(page.Rows, row)
	}
	return page, nil
}

// page takes up to limit entries that follow a record, and may change matches.
func (t *tables) page(matches *roaring.Bitmap, after int64, limit int, oldestFirst bool) (found []entry, more bool) {
	firstFrom := func(record int64) uint64 {
		return uint64(sort.Search(len(t.entries), func(n int) bool { return t.entries[n].record >= record }))
	}
	var numbers roaring.IntIterable
	if oldestFirst {
		matches.RemoveRange(0, firstFrom(after+1))
		numbers = matches.Iterator()
	} else {
		if after >= 0 {
			matches.RemoveRange(firstFrom(after), uint64(len(t.entries)))
		}
		numbers = matches.ReverseIterator()
	}
	for len(found) < limit && numbers.HasNext() {
		found = append(found, t.entries[numbers.Next()])
	}
	return found, numbers.HasNext()
}

// Tally implements history.Reader. The largest group comes first.
func (x *Index) Tally(filter history.Filter) (groups []history.Group, err error) {
	err = x.search(func() {
		matches := x.match(filter)
		lapsed := roaring.And(matches, x.lapsed())
		matches.AndNot(lapsed)
		counts := map[group]int{}
		for g, members := range x.groups {
			counts[g] += int(members.AndCardinality(matches))
			counts[group{g.capability, g.requester, card.Expired}] += int(members.AndCardinality(lapsed))
		}
		for g, count := range counts {
			if count > 0 {
				groups = append(groups, history.Group{Capability: g.capability, Requester: g.requester, State: g.state, Count: count})
			}
		}
	})
	slices.SortFunc(groups, func(a, b history.Group) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Capability, b.Capability), cmp.Compare(a.Requester, b.Requester), cmp.Compare(a.State, b.State))
	})
	return groups, err
}

// Open returns the ids of the open actions that match.
func (x *Index) Open(filter history.Filter) (ids map[string]bool, err error) {
	ids = map[string]bool{}
	err = x.search(func() {
		open := anyOf(x.tables, byState, card.AwaitingLich, card.Approved, card.Executing)
		for n := range roaring.Values(roaring.And(x.match(filter), open)) {
			ids[x.entries[n].id.String()] = true
		}
	})
	return ids, err
}

// match returns a new bitmap of the entries that a filter selects.
func (x *Index) match(f history.Filter) *roaring.Bitmap {
	all := []*roaring.Bitmap{x.current, x.with(key{byOwner, f.Owner})}
	require := func(asked bool, entries func() *roaring.Bitmap) {
		if asked {
			all = append(all, entries())
		}
	}
	requireKey := func(asked bool, k key) { require(asked, func() *roaring.Bitmap { return x.with(k) }) }
	requireKey(f.Agent != "", key{byRequester, f.Agent})
	requireKey(f.Requester != "", key{byRequester, f.Requester})
	requireKey(f.Changes, key{field: isChange})
	requireKey(f.Decider != "", key{field: isDecided})
	requireKey(f.Decider != "", key{byOwner, f.Decider}) // only its owner decides an action
	require(len(f.Channels) > 0, func() *roaring.Bitmap { return anyOf(x.tables, byChannel, f.Channels...) })
	require(len(f.Capabilities) > 0, func() *roaring.Bitmap { return anyOf(x.tables, byCapability, f.Capabilities...) })
	require(f.Standing != "", func() *roaring.Bitmap { return x.standing(f.Standing) })
	require(f.Since != 0 || f.Until != 0, func() *roaring.Bitmap { return x.between(f.Since, f.Until) })
	require(f.ID != "", func() *roaring.Bitmap { return x.withID(f.ID) })
	require(f.Unmended, func() *roaring.Bitmap { return x.unmended })
	for _, name := range f.Names {
		all = append(all, x.named(name))
	}
	all = append(all, x.withWords(f.Words)...)

	// Starting from the smallest, a narrow search never touches the large bitmaps whole.
	slices.SortFunc(all, func(a, b *roaring.Bitmap) int { return cmp.Compare(a.GetCardinality(), b.GetCardinality()) })
	for len(all) > 1 && all[len(all)-1].GetCardinality() == uint64(len(x.entries)) {
		all = all[:len(all)-1] // it has every entry, as a home's one owner does
	}
	matches := roaring.FastAnd(all...)
	if f.Reads {
		matches.AndNot(x.with(key{field: isChange}))
	}
	return matches
}

func anyOf[V ~string](t *tables, by field, values ...V) *roaring.Bitmap {
	if len(values) == 1 {
		return t.with(key{by, string(values[0])})
	}
	each := make([]*roaring.Bitmap, len(values))
	for i, value := range values {
		each[i] = t.with(key{by, string(value)})
	}
	return roaring.FastOr(each...)
}

func (t *tables) withID(id string) *roaring.Bitmap {
	if n, known := t.byID[parseID(id)]; known {
		return roaring.BitmapOf(n)
	}
	return roaring.New()
}

// withWords returns a bitmap for each word. An action's id, which a search
// splits into two words, finds that action.
func (t *tables) withWords(words []string) (each []*roaring.Bitmap) {
	for _, word := range words {
		if identified := t.withID(action.Prefix + word); !identified.IsEmpty() {
			return []*roaring.Bitmap{identified}
		}
		each = append(each, t.beginning(word))
	}
	return each
}

func (x *Index) standing(standing card.Standing) *roaring.Bitmap {
	if flag, ok := flagOf[standing]; ok {
		return x.with(key{field: flag})
	}
	entries := anyOf(x.tables, byState, statesOf[standing]...)
	switch standing {
	case card.Waiting:
		return roaring.AndNot(entries, x.lapsed())
	case card.WasExpired:
		return roaring.Or(entries, x.lapsed())
	}
	return entries
}

// lapsed returns the actions that have expired, though that is not recorded yet.
func (x *Index) lapsed() *roaring.Bitmap {
	lapsed, now := roaring.New(), x.Ledger.Now()
	if next := x.Ledger.NextExpiry(); next == 0 || now < next {
		return lapsed
	}
	for _, row := range x.Ledger.Open(func(row *ledger.Row) bool { return row.Lapsed(now) }) {
		lapsed.Or(x.withID(row.ID))
	}
	return lapsed
}

// between returns the entries from since up to until, which is zero for no end.
func (t *tables) between(since, until int64) *roaring.Bitmap {
	entries := roaring.New()
	for i, start := range t.runs {
		run := t.entries[start:]
		if i+1 < len(t.runs) {
			run = t.entries[start:t.runs[i+1]]
		}
		from := sort.Search(len(run), func(n int) bool { return run[n].updated >= since })
		to := sort.Search(len(run), func(n int) bool { return until != 0 && run[n].updated >= until })
		entries.AddRange(uint64(start+from), uint64(start+to))
	}
	return entries
}
