package command

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/route/fold"
)

// The causes that a Malformed command gives.
const (
	whyDisguised   = "The command holds look-alike or invisible characters."
	whyUnreadable  = "The text after the command is not in English, so it could take the command back."
	whyID          = "The id must be its prefix and 6 to 16 hex digits."
	whyNoID        = "The command names no id."
	whyIDFirst     = "The id comes before the verb."
	whyTwo         = "The message holds more than one command or id."
	whyQuoted      = "The command is quoted or talked about, not given."
	whyNegated     = "The command is negated or taken back."
	whyConditional = "The command has a condition attached."
	whyQuestion    = "The command is put as a question."
	whyNotFirst    = "The command must begin the message."
	whyWording     = "The words are not the exact command."
	whyTrailing    = "Other words follow the command, and they could change its meaning. Send it alone."
)

// objection says why the text after an exact command cancels it, or "".
func objection(kind Kind, rest string) string {
	if rest == "" {
		return ""
	}
	folded := fold.String(rest)
	if why := badCharacters(rest, folded); why != "" {
		return why
	}
	w := split(folded)
	switch {
	case w.withPrefix(reviewPrefix) >= 0, w.withPrefix(actionPrefix) >= 0, slices.ContainsFunc(w, looksLikeID):
		return whyTwo
	case kind == Decline:
		return objectionToReason(folded, w)
	case strings.Contains(folded, "?"):
		return whyQuestion
	case !isAllowedAfterApproval(rest):
		return whyTrailing
	}
	return ""
}

// badCharacters checks that the id really ends where it seems to, and that the
// rest reads the same to the parser as to a person.
func badCharacters(rest, folded string) string {
	first, _ := fold.Next(rest, 0)
	switch {
	case first == fold.Invisible, isWordByte(first), first == fold.Foreign,
		strings.ContainsAny(rest, "\u202a\u202b\u202d\u202e\u2066\u2067\u2068"):
		return whyDisguised
	case strings.IndexByte(folded, fold.Foreign) >= 0:
		return whyUnreadable
	case strings.IndexByte("\"'`*~", first) >= 0:
		return whyQuoted
	case first == '?', first == fold.Symbol, strings.IndexByte(spaces+",;!", first) >= 0:
		return ""
	case strings.IndexByte(".:", first) < 0, len(folded) > 1 && isWordByte(folded[1]):
		return whyID
	}
	return ""
}

// All that may follow Approve or Run. Governance language is an opener, then nouns
// with their modifiers: "under the current governance policy".
const (
	allowedMarks            = spaces + ".,;:!-–—👍✅🙏"
	governanceModifiers set = " the our my its all existing current usual relevant constitutional operational implementation "
	governanceNouns     set = " governance policy policies rule rules boundary boundaries constitution authority authorization " +
		"invariants posture plan risks "
)

var (
	allowedCourtesies = []string{"please", "thanks", "thank you", "cheers", "luna", "now", "looks good to me", "looks good"}
	governanceOpeners = []string{
		"under", "per", "as per", "within", "for", "in line with", "according to", "in accordance with", "and show",
		"after reviewing", "after considering", "having reviewed", "having considered",
	}
)

// isAllowedAfterApproval reads the text as typed, so a look-alike letter or any other symbol fails.
func isAllowedAfterApproval(rest string) bool {
	if strings.Contains(rest, "--") { // an option, whatever it is called
		return false
	}
	w := words(strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune(allowedMarks, r) }))
	for i := range w {
		if fold.String(w[i]) != strings.ToLower(w[i]) {
			return false
		}
		w[i] = strings.ToLower(w[i])
	}
	for len(w) > 0 {
		if after, ok := w.cutAny(allowedCourtesies); ok {
			w = after
			continue
		}
		after, opened := w.cutAny(governanceOpeners)
		if !opened && w[0] != "governance" {
			return false
		}
		for more := true; more; {
			nouns := after.skip(governanceModifiers)
			if after = nouns.skip(governanceNouns); len(after) == len(nouns) {
				return false
			}
			if more = after.at(0) == "and" && after.at(1) != "show"; more {
				after = after[1:]
			}
		}
		w = after
	}
	return true
}

// objectionToReason lets a decline have any reason but one that takes it back or puts it off.
// A reason is often negative ("not today", "I don't trust it"), and a wrong decline does no harm.
func objectionToReason(folded string, w words) string {
	const (
		retractions set = " kidding jk joke joking nevermind nvm scratch oops whoops disregard ignore undo retract rescind withdraw "
		delays      set = " when whenever once after until till before later tomorrow tonight upon eventually soon "
		reports     set = " said says wrote writes typed is was means would "
	)
	bare := w.skip(" actually wait oh hmm um er well sorry please do ")
	switch {
	case w.any(approvals) && !w.pair(negations, approvals):
		return whyTwo
	case strings.Contains(folded, "?") && (len(w) < 3 || strings.HasPrefix(strings.TrimSpace(folded), "?") ||
		w.any(" mean means syntax command happen happens ")):
		return whyQuestion
	case w.any(retractions), w.pair(" never my ", " mind "), w.pair(" take strike scrap cancel forget ", " that "), w.pair(" take ", " it "),
		w.pair(" second ", " thought thoughts "), w.pair(negations, refusals+" sure really wait "), w.pair(" hold hang ", " on "),
		w.pair(" wait actually ", negations), w.pair(" go ", " ahead "), len(bare.skip(negations+" really wait it that do ")) == 0 &&
			w.any(negations+" wait "):
		return whyNegated
	case conditions.has(w.skip(" but only ").at(0)), delays.has(w.skip(" but only ").at(0)) && w.at(1) != "reading" && w.at(1) != "reviewing",
		len(w) <= 4 && !w.any(negations) && w.nameATime():
		return whyConditional
	case reports.has(w.at(0)) && strings.HasPrefix(strings.TrimLeft(folded, " "), w[0]), w.at(len(w)-1) == "said" && !w.any(" as like "):
		return whyQuoted
	}
	return ""
}

// reason is the text after a decline, without the punctuation that leads to it.
func reason(rest string) string { return strings.TrimLeft(rest, spaces+".,;:!-–—") }
