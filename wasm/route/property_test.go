package route_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

// hasAuthority reports whether the host would do anything on the strength of a route.
func hasAuthority(r card.Route) bool {
	return r.Capability != "" || r.DecidedBy == "lich_grammar" && r.Intent != card.LichSyntaxHelp
}

// disguise rewrites one letter among the first n so that it only looks the same.
func disguise(text string, n int, random *rand.Rand) string {
	lookAlikes := map[byte]string{'a': "а", 'e': "е", 'o': "ο", 'p': "р", 'c': "с", 'i': "і"}
	for {
		i := random.IntN(n)
		c := text[i]
		if c < 'a' || c > 'z' {
			continue
		}
		forms := []string{string(rune(c) - 'a' + 'ａ'), string(rune(c) - 'a' + '𝐚'), "\u200b" + string(c), string(c) + "\u0301"}
		if alike, ok := lookAlikes[c]; ok {
			forms = append(forms, alike)
		}
		return text[:i] + forms[random.IntN(len(forms))] + text[i+1:]
	}
}

func TestNormalisingNeverRaisesAuthority(t *testing.T) {
	router, random := route.New(vocabulary), rand.New(rand.NewPCG(1, 1))
	for text, fixed := range map[string]string{
		"approve lich review lich_ab12cd": "approve lich review lich_ab12cd", "run action act_ab12cd": "run action act_ab12cd",
		"delete a.txt": "delete", "restart plex": "restart", "move a to b": "move",
	} {
		if !hasAuthority(router.Route(text)) {
			t.Fatalf("%q should be acted on", text)
		}
		variants := []string{`"` + text + `"`, "> " + text, "**" + text + "**", "don't " + text, text + "?", text + " if you agree", text + "\n" + text}
		for range 200 {
			variants = append(variants, disguise(text, len(fixed), random))
		}
		for _, variant := range variants {
			if got := router.Route(variant); hasAuthority(got) {
				t.Errorf("%q gives %s %s", variant, got.Intent, got.Capability)
			}
		}
	}
}

func TestTypingHabitsDoNotChangeTheIntent(t *testing.T) {
	router, random := route.New(card.Vocabulary{}), rand.New(rand.NewPCG(2, 2))
	for _, text := range testSentences(t, "in_domain") {
		want := router.Route(text)
		if want.DecidedBy == "lich_grammar" || !strings.ContainsAny(text, "aeiou") {
			continue
		}
		for _, variant := range []string{
			strings.ToUpper(text), "  " + strings.ReplaceAll(text, " ", "  ") + "\r\n", strings.ReplaceAll(text, "'", "’"),
			disguise(text, len(text), random),
		} {
			if got := router.Route(variant); got.Intent != want.Intent {
				t.Errorf("%q is %s, but %q is %s", text, want.Intent, variant, got.Intent)
			}
		}
	}
}

func TestANameAtEitherEndDoesNotChangeTheIntent(t *testing.T) {
	router := route.New(card.Vocabulary{})
	for _, text := range testSentences(t, "in_domain") {
		want := router.Route(text)
		body := strings.TrimRight(text, "?.!")
		if want.DecidedBy == "lich_grammar" || want.Confidence < 70 || len(text) < 4 || want.Intent == card.Unknown {
			continue
		}
		for _, variant := range []string{
			body + ", zanzibar" + text[len(body):], body + " mate" + text[len(body):], text + "\nMarjorie Quimby", "dude " + text, "Gandalf, " + text,
			"good afternoon, " + text,
		} {
			if got := router.Route(variant); got.Intent != want.Intent {
				t.Errorf("%q is %s, but %q is %s", text, want.Intent, variant, got.Intent)
			}
		}
	}
}

func TestAnOrderAfterAnyQuestionIsAnAction(t *testing.T) {
	router := route.New(vocabulary)
	for _, text := range testSentences(t, "in_domain") {
		if router.Route(text).DecidedBy == "lich_grammar" {
			continue
		}
		if got := router.Route(text + "\nThen delete the cache."); !got.Intent.IsAction() || got.Capability != "" {
			t.Errorf("%q and an order is %s %s", text, got.Intent, got.Capability)
		}
	}
}

// TestWordSoup tries the orders of words that nobody would think to write.
func TestWordSoup(t *testing.T) {
	pieces := strings.Split(`and|or|then|please|can you|don't|not|never mind|if|without|what|is|did|to|the|it|delete|`+
		`restart|backup|status|shut|down|tell|how about|deleting|write|critique|move|get|s1e2|a.txt|../|disk|keeper|yes|`+
		`approve|lich_ab12cd|@luna|👍|ж|"|'|(|,|.|?|-|>|~~|*|/|`+"`|\n|\u200b|\xff", "|")
	used, fresh, random := route.New(vocabulary), route.New(vocabulary), rand.New(rand.NewPCG(3, 3))
	for range 30000 {
		var text string
		for range 1 + random.IntN(8) {
			text += pieces[random.IntN(len(pieces))] + " "[:min(1, random.IntN(6))]
		}
		checkRoute(t, text, used, fresh)
		used.Route(strings.ToUpper(text) + text)
	}
}

func FuzzRoute(f *testing.F) {
	for _, text := range slices.Concat(testSentences(f, "hard"), unselected, slices.Sorted(maps.Keys(selected))) {
		f.Add(text)
	}
	used := route.New(vocabulary)
	f.Fuzz(func(t *testing.T, text string) { checkRoute(t, text, used, route.New(vocabulary)) })
}

// checkRoute checks what holds for every route, and that two routers with
// different pasts agree on it.
func checkRoute(t *testing.T, text string, one, other *route.Router) {
	t.Helper()
	got, explained := one.Route(text), other.Explain(text, &card.Context{})
	if len(explained.Trace) == 0 {
		t.Errorf("%q has no trace", text)
	}
	if explained.Trace = nil; !reflect.DeepEqual(got, explained) {
		t.Errorf("%q is %+v, but to another router %+v", text, got, explained)
	}
	acts := got.Intent.IsAction()
	switch {
	case got.Intent == "", got.Reason == "", got.DecidedBy == "", got.MatchedTerms == nil, got.Confidence < 0, got.Confidence > 100,
		acts != (got.ExecutionAuthority == card.Governed), !acts && got.MutationAuthority != card.NoAuthority,
		got.Capability != "" && (!acts || got.DecidedBy != "phrase"), acts && len(got.Observations)+len(got.Also) > 0,
		utf8.ValidString(text) && !utf8.ValidString(strings.Join(got.MatchedTerms, " ")):
		t.Errorf("%q is %+v", text, got)
	}
}
