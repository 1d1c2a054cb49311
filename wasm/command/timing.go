package command

import "github.com/ancientos/ancient/wasm/route/fold"

// NamesATime reports whether text puts something off: "at 5pm", "in an hour", "on Monday".
func NamesATime(text string) bool { return split(fold.String(text)).nameATime() }

func (w words) nameATime() bool {
	const (
		weekdays set = " monday tuesday wednesday thursday friday saturday sunday "
		days     set = " weekend morning afternoon evening night noon midday midnight lunchtime "
		spans    set = " sec secs second seconds min mins minute minutes hr hrs hour hours day days week weeks month months " +
			"bit moment "
		amounts set = " a an the about few couple of half one two three four five six seven eight nine ten eleven twelve " +
			"fifteen twenty thirty "
	)
	for i, word := range w {
		if weekdays.has(word) && w.at(i-1) != "last" {
			return true
		}
		if !set(" at around by in on next this every ").has(word) {
			continue
		}
		rest := w[i+1 : min(i+6, len(w))]
		noun := rest.skip(amounts)
		if isNumber(noun.at(0)) {
			if word == "at" || word == "around" || word == "by" || word != "this" && !isDigit(noun[0][len(noun[0])-1]) {
				return true // "at 5", "in 10m", "on the 3rd"
			}
			noun = noun[1:]
		}
		spelt := word == "at" && len(noun) < len(rest) && !rest.any(" a an the ") // "at five"
		if spelt || days.has(noun.at(0)) || spans.has(noun.at(0)) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool       { return c >= '0' && c <= '9' }
func isNumber(word string) bool { return word != "" && isDigit(word[0]) }

// awaitAnEvent finds "given the backup succeeds", but not "because the test passes".
func (w words) awaitAnEvent() bool {
	event := w.index(" finishes completes succeeds passes ends agrees confirms approves ")
	return event >= 0 && !w[:event].any(" because since as ") || w.pair(" on ", " completion success ") || w.pair(" first ", " thing ")
}

// withoutAsides drops the words of time that put nothing off: a final "tell me
// when it ends" or "after reviewing the plan".
func (w words) withoutAsides() words {
	if i := w.index(" after "); i >= 0 && w[i+1:].recallAReview() {
		w = w[:i]
	}
	if i := w.index(" when "); i >= 2 && (w[i-2:i].pair(" tell ping notify ", " me ") || w[i-2:i].pair(" me ", " know ")) {
		if len(w[i+1:].skip(" it its is has that this the run action done finished finishes ends completes over please thanks ")) == 0 {
			w = w[:i]
		}
	}
	return w
}

// recallAReview recognises the writer's own, finished reading of what is being
// decided. Both lists are closed: "checking the disk" could be a step to take
// first, and "reviewing it with Sam" could be still to come.
func (w words) recallAReview() bool {
	const (
		manner  set = " a having careful carefully due full fully thorough thoroughly my much some "
		reading set = " reviewing reading rereading considering studying weighing reviewed considered consideration "
		matter  set = " of the its this that it all our and thanks plan plans proposal card review request details steps risk risks " +
			"governance boundary boundaries policy policies rules authority constitution constitutional invariants " +
			"warnings implications evidence scope blast radius rollback notes coordination operational posture topology " +
			"workflow state current proposed relevant "
	)
	if w.at(0) == "i" && (w.at(1) == "reviewed" || w.at(1) == "considered") {
		w = w[1:]
	}
	w = w.skip(manner)
	return reading.has(w.at(0)) && len(w[1:].skip(matter)) == 0
}
