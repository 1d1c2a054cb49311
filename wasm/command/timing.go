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
