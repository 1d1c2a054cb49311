package oracle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxPhrase = 90
	maxValue  = 60
)

// phrase words a step as an infinitive without "to". "Update a container" with
// the value gitea gives "update the gitea container".
func (s *Step) phrase() string {
	text := strings.TrimSuffix(s.Text, ".")
	if s.Literal {
		return lowerFirst(card.Clip(text, maxDetail))
	}
	for _, end := range [...]string{". ", "; ", ": ", " (", ", ", "\n"} {
		text, _, _ = strings.Cut(text, end)
	}
	words, params := strings.Fields(text), slices.Clone(s.Params)
	if len(text) > maxPhrase || !startsWithVerb(words) {
		return `run "` + card.Clip(text, maxPhrase) + `"` + asides(params)
	}
	words[0] = infinitive(words[0])
	words, params = chooseAlternatives(words, params)
	words, params = nameObjects(words, params)
	text = strings.Join(words, " ")
	if len(params) == 1 && words[0] == "set" && !slices.Contains(words, "to") {
		return text + " to " + card.Clip(params[0].Value, maxValue)
	}
	return text + asides(params)
}

// chooseAlternatives replaces "on or off" with the one that is a value.
func chooseAlternatives(words []string, params []card.Param) ([]string, []card.Param) {
	for i := 1; i+1 < len(words); i++ {
		at := slices.IndexFunc(params, func(p card.Param) bool {
			return words[i] == "or" && (strings.EqualFold(p.Value, words[i-1]) || strings.EqualFold(p.Value, words[i+1]))
		})
		if at >= 0 {
			words = slices.Replace(words, i-1, i+2, strings.ToLower(params[at].Value))
			params = slices.Delete(params, at, at+1)
		}
	}
	return words, params
}

// nameObjects turns "a fan" into "the attic fan", and "some minutes" into "10
// minutes". An object takes the value of the parameter that is named after it;
// the first object may take any value that is a name.
func nameObjects(words []string, params []card.Param) ([]string, []card.Param) {
	isArticle := func(word string) bool { return word == "a" || word == "an" || word == "one" }
	fill := func(i int, prefix string, fits func(card.Param) bool) {
		if at := slices.IndexFunc(params, fits); at >= 0 {
			words[i] = prefix + params[at].Value
			params = slices.Delete(params, at, at+1)
		}
	}
	first := slices.IndexFunc(words, isArticle)
	for i, word := range words {
		noun := words[i+1 : min(i+3, len(words))]
		if isArticle(word) {
			fill(i, "the ", func(p card.Param) bool { return isName(p.Value) && slices.Contains(noun, p.Name) })
		} else if word == "some" || word == "several" {
			fill(i, "", func(p card.Param) bool { return len(p.Value) <= maxValue && slices.Contains(noun, p.Name) })
		}
	}
	if first >= 0 && isArticle(words[first]) {
		fill(first, "the ", func(p card.Param) bool { return isName(p.Value) })
	}
	return words, params
}

func isName(value string) bool {
	return len(value) <= maxValue && !strings.Contains(value, " ") && NamesThing(value)
}

// NamesThing reports whether a value says which thing is meant, and not how it is set.
func NamesThing(value string) bool {
	switch strings.ToLower(value) {
	case "on", "off", "true", "false", "open", "close", "closed", "up", "down", "lock", "locked", "unlock", "unlocked",
		"start", "stop", "enable", "enabled", "disable", "disabled", "armed", "disarmed":
		return false
	}
	return strings.Trim(value, "0123456789.-") != ""
}

// asides lists the values that found no place in a phrase.
func asides(params []card.Param) string {
	if len(params) == 0 {
		return ""
	}
	values := make([]string, len(params))
	for i, p := range params {
		if values[i] = card.Clip(p.Value, maxValue); !isName(p.Value) && p.Name != "" {
			values[i] = p.Name + " " + values[i]
		}
	}
	return " (" + strings.Join(values, ", ") + ")"
}

// startsWithVerb tells "Renew the certificates" from "Nightly backup".
func startsWithVerb(words []string) bool {
	if len(words) == 0 {
		return false
	}
	if len(words) > 1 {
		switch words[1] {
		case "a", "an", "the", "all", "every", "my", "one", "up", "down", "on", "off", "out":
			return true
		}
	}
	return strings.Contains(bareVerbs, " "+infinitive(words[0])+" ")
}

// bareVerbs often take an object with no article.
const bareVerbs = " add apply arm block build call change check clean clear close copy create delete deploy disable" +
	" download empty enable fetch find flush get install kill list lock make mount move open pause play post print prune" +
	" pull purge push read reboot rebuild refresh reload remove rename renew rescan reset restart restore resume rotate" +
	" run scan search send set show start stop switch sync turn unlock update upgrade upload wake water write "

// infinitive takes a description's first word: "Restart" or "Restarts".
func infinitive(word string) string {
	word = strings.ToLower(word)
	for _, ending := range [...][2]string{{"ies", "y"}, {"ches", "ch"}, {"shes", "sh"}, {"ss", "ss"}, {"us", "us"}, {"s", ""}} {
		if stem, ok := strings.CutSuffix(word, ending[0]); ok {
			return stem + ending[1]
		}
	}
	return word
}

// past puts a phrase in the past tense.
func past(phrase string) string {
	verb, rest, more := strings.Cut(phrase, " ")
	if !more {
		return pastOf(verb)
	}
	for _, joiner := range [...]string{"and ", "or "} {
		if second, ok := strings.CutPrefix(rest, joiner); ok {
			rest = joiner + past(second)
		}
	}
	return pastOf(verb) + " " + rest
}

const irregular = " bring:brought build:built buy:bought cast:cast commit:committed cut:cut do:did feed:fed find:found" +
	" forget:forgot freeze:froze get:got give:gave hide:hid hold:held keep:kept leave:left let:let make:made" +
	" overwrite:overwrote pay:paid put:put read:read rebuild:rebuilt rerun:reran resend:resent reset:reset" +
	" rewrite:rewrote ring:rang run:ran say:said send:sent set:set shut:shut speak:spoke spin:spun split:split" +
	" submit:submitted sweep:swept take:took tell:told throw:threw rescan:rescanned undo:undid unpin:unpinned" +
	" unplug:unplugged unzip:unzipped wake:woke write:wrote broadcast:broadcast backup:backed-up "

func pastOf(verb string) string {
	if _, rest, ok := strings.Cut(irregular, " "+verb+":"); ok {
		return strings.ReplaceAll(rest[:strings.IndexByte(rest, ' ')], "-", " ")
	}
	const vowels = "aeiou"
	n := len(verb)
	vowel := func(i int) bool { return strings.IndexByte(vowels, verb[i]) >= 0 }
	switch {
	case n < 3:
		return verb + "ed"
	case verb[n-1] == 'e':
		return verb + "d"
	case verb[n-1] == 'y' && !vowel(n-2):
		return verb[:n-1] + "ied"
	case strings.IndexAny(verb, vowels) == n-2 && strings.IndexByte("bdgmnprt", verb[n-1]) >= 0:
		return verb + verb[n-1:] + "ed"
	}
	return verb + "ed"
}

func lowerFirst(s string) string {
	if s == "" || s[0] < 'A' || s[0] > 'Z' {
		return s
	}
	return string(s[0]|0x20) + s[1:]
}

// upperFirst is for the Oracle's own words; a principal's name keeps its case.
func upperFirst(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return string(s[0]&^0x20) + s[1:]
}

// phrases words what an event does, one phrase for each step that it shows.
func (e *Event) phrases() []string {
	if len(e.Steps) == 0 {
		return []string{"run " + e.Title}
	}
	phrases := make([]string, len(e.Steps))
	for i := range e.Steps {
		phrases[i] = e.Steps[i].phrase()
	}
	return phrases
}

// deed joins an event's phrases, in the past tense if it was done.
func (e *Event) deed() string {
	phrases := shareVerb(e.phrases(), e.done())
	if e.done() {
		phrases[0] = past(phrases[0])
	}
	deed := series(phrases)
	if more := e.StepCount - len(e.Steps); more > 0 && len(e.Steps) > 0 {
		deed += " (in a plan of " + strconv.Itoa(e.StepCount) + " steps)"
	}
	return deed
}

// shareVerb drops the first phrase's verb from those after it: "delete a", "b".
// One with another verb keeps it, in the past tense if done is set.
func shareVerb(phrases []string, done bool) []string {
	verb, _, _ := strings.Cut(phrases[0], " ")
	for i := 1; i < len(phrases); i++ {
		next, object, _ := strings.Cut(phrases[i], " ")
		if particle, _, _ := strings.Cut(object, " "); next == verb && !strings.Contains(" up down on off out back ", " "+particle+" ") {
			phrases[i] = object
		} else if verb = next; done {
			phrases[i] = past(phrases[i])
		}
	}
	return phrases
}
