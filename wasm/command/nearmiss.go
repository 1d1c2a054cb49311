package command

import (
	"slices"
	"strings"
)

const (
	decisionVerbs = approvals + refusals + " accept authorize authorise confirm allow grant refuse veto "
	runVerbs      = set(" run execute start launch release ")
	// enquiries begin a message that asks about an id without deciding it.
	enquiries = whWords + auxiliaries + " show list tell explain describe details status check view find " +
		"give remind any anything about "
	courtesies set = " please pls plz just now ok okay yes yeah yep sure no hey hi luna so then and go ahead " +
		"can could would will you i ill id we lets like want to hereby alright fine actually do dont not "
	reviewWords set = " it that this them all both everything the a one last latest first pending review reviews " +
		"request approval plan action proposal please now thanks "
)

// nearMiss says why folded text that is shaped like a command is not one, or
// "" if it is ordinary text.
func nearMiss(folded string) string {
	w := split(folded)
	if strings.HasPrefix(folded, "@") && len(w) > 0 && w.withPrefix(reviewPrefix) != 0 {
		w = w[1:]
	}
	if id := w.withPrefix(reviewPrefix); id >= 0 && isIDShaped(w[id]) {
		verb := w.index(decisionVerbs)
		if verb < 0 && (w.skip(" please hey luna so and can could you ").index(enquiries) == 0 || isEnquiry(folded, w)) {
			return ""
		}
		return diagnose(folded, w, verb, id)
	}
	if id := w.withPrefix(actionPrefix); id >= 0 && isIDShaped(w[id]) {
		verb := w.index(runVerbs + decisionVerbs)
		if verb < 0 || !w.pair(" run ", " action ") && w.skip(courtesies).index(whWords+auxiliaries) == 0 {
			return ""
		}
		return diagnose(folded, w, verb, id)
	}
	if !decidesWithoutID(w) {
		return ""
	}
	if slices.ContainsFunc(w, looksLikeID) {
		return whyID
	}
	return whyNoID
}

// isIDShaped tells an attempt at an id from a name such as lich_notes.txt.
func isIDShaped(word string) bool {
	_, digits, _ := strings.Cut(strings.Trim(word, "_"), "_")
	return strings.Trim(digits, "abcdefxyz") == "" || digits == "id" || strings.ContainsAny(digits, "0123456789")
}

// isEnquiry recognises a longer question that mentions an id.
func isEnquiry(folded string, w words) bool {
	return len(w) > 3 && (w.any(whWords) || strings.Contains(folded, "?"))
}

// decidesWithoutID recognises "approve it", "reject the review" and the like.
func decidesWithoutID(w words) bool {
	rest := w.skip(courtesies)
	verb, object := rest.at(0), rest[min(1, len(rest)):]
	switch {
	case w[:len(w)-len(rest)].any(negations) && object.any(whWords+" show list tell ") && !object.any(" lich "):
		return false // "don't approve anything, just list them"
	case verb == "run":
		return object.at(0) == "action" && (len(object) == 1 || looksLikeID(object[1]))
	case approvals.has(verb), verb == "decline":
		if auxiliaries.has(w[0]) && w.at(1) != "you" { // "may an agent approve a review?"
			return false
		}
		// "I approve" only agrees.
		return !w[:len(w)-len(rest)].any(" i we ") || object.at(0) != "of" && object.any(reviewWords+" lich ")
	case refusals.has(verb):
		return len(object.skip(reviewWords)) == 0 || object.any(" lich review ")
	case decisionVerbs.has(verb), verb == "approved", verb == "declined":
		return object.any(" lich ") && object.any(" review ")
	case verb == "lich":
		return object.any(approvals+refusals+" approved declined ") && len(object) <= 4
	}
	return !whWords.has(verb) && w.pair(decisionVerbs, " lich ") && w.pair(" lich ", " review ")
}

// diagnose names the first thing wrong with a message that has an id at w[id]
// and, unless verb is negative, a verb at w[verb].
func diagnose(folded string, w words, verb, id int) string {
	_, digits, _ := strings.Cut(strings.Trim(w[id], "_"), "_")
	if exact, _ := cutCommand(strings.TrimSpace(folded)); exact.Kind != None {
		return whyDisguised
	}
	switch {
	case w[id+1:].withPrefix(reviewPrefix) >= 0:
		return whyTwo
	case w[:id].any(negations) && verb >= 0:
		return whyNegated
	case strings.ContainsAny(folded, "\"`*~|") || strings.HasPrefix(folded, "'") || strings.HasPrefix(folded, ">"):
		return whyQuoted
	case strings.Contains(folded, "?"):
		return whyQuestion
	case w.any(conditions):
		return whyConditional
	case verb > id:
		return whyIDFirst
	case !isID(digits):
		return whyID
	}
	if exact, _ := cutCommand(strings.Join(w[max(verb, 0):id+1], " ")); exact.Kind != None && verb >= 0 {
		if verb > 0 || !isWordByte(folded[0]) {
			return whyNotFirst
		}
	}
	return whyWording
}
