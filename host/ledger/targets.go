package ledger

import (
	"slices"
	"strings"
)

// Conflict is a target that several open actions will change.
type Conflict struct {
	Target string
	Count  int
	// Actions are the ids of the first few.
	Actions []string
}

// targets knows which open actions change what.
type targets struct {
	claims map[string]*claim
	// contested are the claims of more than one action, oldest first.
	contested []*claim
}

type claim struct {
	target string
	count  int
	// lanes holds the rows of each lane, in the queue's order.
	lanes [][]*Row
}

func (c *claim) lane(row *Row) int {
	return slices.IndexFunc(c.lanes, func(rows []*Row) bool { return rows[0].Lane() == row.Lane() })
}

func eachTarget(row *Row) []string {
	return strings.FieldsFunc(row.Targets, func(r rune) bool { return r == '\n' })
}

func (t *targets) add(row *Row) {
	for _, target := range eachTarget(row) {
		c := t.claims[target]
		if c == nil {
			c = &claim{target: target}
			t.claims[target] = c
		}
		if at := c.lane(row); at >= 0 {
			c.lanes[at] = insert(c.lanes[at], row, byPosition)
		} else {
			c.lanes = append(c.lanes, []*Row{row})
		}
		if c.count++; c.count == 2 {
			t.contested = append(t.contested, c)
		}
	}
}

func (t *targets) remove(row *Row) {
	for _, target := range eachTarget(row) {
		c := t.claims[target]
		at := c.lane(row)
		if c.lanes[at] = remove(c.lanes[at], row, byPosition); len(c.lanes[at]) == 0 {
			c.lanes = slices.Delete(c.lanes, at, at+1)
		}
		switch c.count--; c.count {
		case 1:
			t.contested = slices.DeleteFunc(t.contested, func(other *claim) bool { return other == c })
		case 0:
			delete(t.claims, target)
		}
	}
}

// Conflicts returns up to limit targets that several actions of the matching lanes share.
func (b *Board) Conflicts(match func(Lane) bool, limit int) (conflicts []Conflict) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, c := range b.targets.contested {
		conflict, first := Conflict{Target: c.target}, []*Row(nil)
		for _, rows := range c.lanes {
			if match(rows[0].Lane()) {
				conflict.Count, first = conflict.Count+len(rows), append(first, rows[:min(len(rows), limit)]...)
			}
		}
		if conflict.Count < 2 {
			continue
		}
		slices.SortFunc(first, byPosition)
		for _, row := range first[:min(len(first), limit)] {
			conflict.Actions = append(conflict.Actions, row.ID)
		}
		if conflicts = append(conflicts, conflict); len(conflicts) == limit {
			break
		}
	}
	return conflicts
}
