package counsel

import "github.com/ancientos/ancient/wasm/route/fold"

// A trigger is the start of a command, as its letters alone. Case, spaces,
// punctuation, markup and invisible characters between them hide nothing.
type trigger string

const toolCommand trigger = "lunatools"

var triggers = []trigger{toolCommand, "approvelichreviewlich", "declinelichreviewlich", "runactionact_", "ancientrunact_"}

// maxForeign is how many letters of other scripts may stand in for a
// trigger's own: no table of look-alikes is complete.
const maxForeign = 3

// attempt is a trigger that has matched so far.
type attempt struct {
	trigger          trigger
	matched, foreign int
	start            int
}

// matcher finds triggers in text that comes one character at a time.
type matcher struct {
	attempts []attempt // oldest first
}

// step reads the character at offset and returns the attempt that it completes, if any.
func (m *matcher) step(r rune, offset int) (attempt, bool) {
	c := fold.Rune(r)
	if !isLetter(c) && c != '_' {
		return attempt{}, false
	}
	if c != '_' {
		for _, t := range triggers {
			m.attempts = append(m.attempts, attempt{trigger: t, start: offset})
		}
	}
	live := m.attempts[:0]
	for _, a := range m.attempts {
		switch want := a.trigger[a.matched]; {
		case alike(c) == alike(want):
			a.matched++
		case c == fold.Foreign && a.foreign < maxForeign:
			a.matched, a.foreign = a.matched+1, a.foreign+1
		case c != '_':
			continue
		}
		if a.matched == len(a.trigger) {
			m.attempts = m.attempts[:0]
			return a, true
		}
		live = append(live, a)
	}
	m.attempts = live
	return attempt{}, false
}

// safeUpTo returns the offset before which no trigger can begin, given the text's end.
func (m *matcher) safeUpTo(end int) int {
	if len(m.attempts) == 0 {
		return end
	}
	return m.attempts[0].start
}

func hasTrigger(text string) bool {
	var m matcher
	for offset, r := range text {
		if _, found := m.step(r, offset); found {
			return true
		}
	}
	return false
}

// isLetter takes a folded character, and counts digits.
func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == fold.Foreign }

// alike merges the ASCII characters that pass for one another.
func alike(c byte) byte {
	switch c {
	case 'i', '1':
		return 'l'
	case '0':
		return 'o'
	}
	return c
}
