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
	case w.withPrefix(reviewPrefix) >= 0, w.withPrefix(actionPrefix) >= 0, slices.ContainsFunc(w, looksLikeID),
		kind != Decline && (w.pair(" other ", " one ones ") || w.pair(" the all ", " others rest ")),
		kind != Approve && w.any(approvals) && (kind == Run || !w.pair(negations, approvals)), kind != Decline && w.any(refusals):
		return whyTwo
	case questions(folded):
		return whyQuestion
	case w.any(retractions), w.pair(" never my ", " mind "), w.pair(" take strike scrap ", " that it "),
		w.pair(" second ", " thought thoughts "), takesBack(kind, w, rest):
		return whyNegated
	case w.any(conditions), w.pair(" in ", " case theory principle "), w.pair(" the ", " event "), isDelayed(kind, w.withoutAsides()):
		return whyConditional
	case isSubject(folded, w), isReported(w):
		return whyQuoted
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

// questions reports whether a question mark belongs to the command, and not to
// a separate question such as "what else is pending?".
func questions(folded string) bool {
	const (
		joiners   set = " and also so now then thanks "
		openers       = whWords + auxiliaries + " any anything "
		backwards set = " it that this i would mean means happen happens syntax command right correct ok okay sure think "
	)
	for {
		before, after, found := strings.Cut(folded, "?")
		if !found {
			return false
		}
		question := split(before[strings.LastIndexAny(before, ".,;!\n")+1:]).skip(joiners)
		if len(question) < 2 || !openers.has(question[0]) || question.any(backwards) {
			return true
		}
		folded = strings.TrimLeft(after, "?")
	}
}

// takesBack finds a negation of the command. The reason for declining is
// often negative ("not today", "I don't trust it") and leaves it standing.
func takesBack(kind Kind, w words, rest string) bool {
	if kind == Decline {
		bare := w.skip(" actually wait oh hmm um er well sorry please do ")
		return len(w) > 0 && (len(bare.skip(negations+" really wait it that do ")) == 0 && w.any(negations+" wait ")) ||
			w.pair(negations, refusals+" sure really ") || w.pair(" cancel forget ", " that ") ||
			w.pair(" hold hang ", " on ") || w.pair(" no ", " wait ") || w.pair(" wait actually ", negations)
	}
	const harmless set = " rush hurry problem problems worries concerns objection objections issues "
	for i, word := range w {
		if negations.has(word) && (word != "no" || !harmless.has(w.at(i+1))) {
			return true
		}
	}
	return w.any(hesitations) || strings.ContainsAny(rest, "👎❌🚫⛔🛑🙅✋") || strings.HasSuffix(rest, " /s")
}

func isDelayed(kind Kind, w words) bool {
	if kind == Decline {
		w = w.skip(" but only ")
		return delays.has(w.at(0)) || w[:min(2, len(w))].pair(" as so ", " long soon ") || len(w) <= 4 && !w.any(negations) && w.nameATime()
	}
	return w.any(delays+limits) || w.nameATime() || w.awaitAnEvent() || w.pair(" subject prior ", " to ") ||
		w.pair(" apart aside other ", " from than ") || w.pair(" just ", " the step ") || w.pair(" the ", " moment minute ") ||
		w.pair(" should pending following ", " the a my your it they ") || w.at(0) == "pending" ||
		w.pair(" where wherever ", " it its possible safe allowed permitted necessary appropriate ")
}

// isReported finds "..., she said", but not "..., as you said".
func isReported(w words) bool {
	const verbs set = " said says wrote writes typed types asked asks "
	return (verbs.has(w.at(0)) || verbs.has(w.at(len(w)-1))) && !w.any(" as like because since ")
}

// isSubject reports whether the sentence goes on to say something about the
// command: "... is what you would type".
func isSubject(folded string, w words) bool {
	const verbs set = " is was means would does did should will says said gives gave failed fails "
	return verbs.has(w.at(0)) && strings.HasPrefix(strings.TrimLeft(folded, " "), w[0])
}
