package match_test

import (
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
)

// orders yields each message of the households that makes a change by itself.
func orders(t testing.TB, visit func(index *match.Index, text string, want card.Request)) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		h := readHousehold(t, path)
		index := match.New(h.signatures)
		for _, line := range h.lines {
			text, _, _ := strings.Cut(line, " => ")
			r, _ := ask(index, text, match.Context{})
			if len(r.Calls) > 0 && !strings.Contains(text, ">>") && !strings.Contains(text, "=") &&
				!slices.ContainsFunc(h.signatures, func(s card.Signature) bool { return s.Name == r.Calls[0].Capability && s.ReadOnly }) {
				visit(index, text, r)
			}
		}
	}
}

func TestWordsAroundAnOrderHoldItBack(t *testing.T) {
	frames := []string{
		"don't %", "never %", "do not ever %", "should I %", "Ann said: %", "Ann told me to %", "what happens if I %", "if it rains, %",
		"hypothetically, %", "why did you %", "I didn't %", "I might %", "tomorrow at 6pm, %", "every Monday %", "did you %",
		"how do I %", "you shouldn't %", "nobody should %", "I forgot to %", "it is a bad idea to %",
	}
	orders(t, func(index *match.Index, text string, _ card.Request) {
		if strings.ContainsAny(text, ",") || strings.Contains(text, ". ") || strings.Contains(text, "can you") || strings.Contains(text, "could you") ||
			strings.HasPrefix(text, "would") {
			return // a second clause may be an order of its own
		}
		for _, frame := range frames {
			framed := strings.Replace(frame, "%", text, 1)
			if r, _ := ask(index, framed, match.Context{}); r.Calls != nil {
				t.Errorf("%q gave %s", framed, describe(r))
			}
		}
	})
}

func TestCaseSpacingAndCourtesyChangeNothing(t *testing.T) {
	orders(t, func(index *match.Index, text string, want card.Request) {
		for _, variant := range []string{"  " + text + "\r\n", "Hey, " + text, strings.ToUpper(text[:1]) + text[1:], "ok thanks. " + text} {
			if got, _ := ask(index, variant, match.Context{}); !strings.EqualFold(describe(got), describe(want)) {
				t.Errorf("%q gave %q, want %q", variant, describe(got), describe(want))
			}
		}
	})
}

func TestALimitedSenderIsMatchedOnlyAgainstWhatItMayUse(t *testing.T) {
	orders(t, func(index *match.Index, text string, full card.Request) {
		barred := full.Calls[0].Capability
		c := match.Context{May: func(name string) bool { return name != barred }, Focus: card.Query{Act: card.Order, Capabilities: []string{barred}}}
		for _, text := range []string{text, barred + "()", "try that again"} {
			r, _ := ask(index, text, c)
			if slices.ContainsFunc(r.Calls, func(call card.Call) bool { return call.Capability == barred }) ||
				slices.ContainsFunc(r.Candidates, func(c card.Candidate) bool { return c.Capability == barred }) {
				t.Errorf("%q gave %+v", text, r)
			}
		}
	})
}

func FuzzRequest(f *testing.F) {
	house, server := readHousehold(f, "testdata/house.txt"), readHousehold(f, "testdata/server.txt")
	signatures := slices.Concat(house.signatures, server.signatures[strings.Count(fileCapabilities, "\n"):])
	random, words := rand.New(rand.NewPCG(1, 2)), strings.Fields(strings.Join(slices.Concat(house.lines, server.lines), " "))
	salad := func(n int) (text string) {
		for range 1 + random.IntN(n) {
			text += words[random.IntN(len(words))] + " "
		}
		return text
	}
	for i := range 2000 {
		f.Add(salad(5), salad(3+i%90))
	}
	index := match.New(signatures)
	f.Fuzz(func(t *testing.T, before, text string) {
		var c match.Context
		_, c.Focus = ask(index, before, c)
		r, _ := ask(index, text, c)
		if again, _ := ask(index, text, c); !reflect.DeepEqual(r, again) {
			t.Fatalf("%q gave %+v, then %+v", text, r, again)
		}
		if len(r.Candidates) > 3 || r.Calls != nil && (r.Reading == "" || r.Hold != "") || strings.ContainsAny(r.Cron, "\r\n") {
			t.Fatalf("%q gave %+v", text, r)
		}
		index.Mentions(english.NewReader().Read(text), nil, c)
	})
}

func TestOnlyOrdersThatACapabilityFitsAreNoQuestions(t *testing.T) {
	index := match.New(slices.Concat(readHousehold(t, "testdata/assistant.txt").signatures, readHousehold(t, "testdata/server.txt").signatures))
	for text, want := range map[string]bool{
		"reply to the last mail from work": true, "carry on with my book": true, "email Dad and ask how he is": true, "list the pull requests": true,
		"container_stop name=redis": true, "dns_flush": true,
		"can you restart gitea?": true, "could you get me a train ticket?": true, "I need an espresso before work": true,
		"can you restart containers?": false, "can you delete files?": false, "I want the gitea history": false,
		"show me the last restart of gitea": false, "tell me who restarted gitea": false, "give me the gitea history": false,
		"list the restarts": false, "check gitea": false, "remind me what I approved": false, "who restarted gitea": false, "sort the socks": false,
	} {
		if got := index.IsOrder(english.NewReader().Read(text), match.Context{}); got != want {
			t.Errorf("IsOrder(%q) = %v", text, got)
		}
	}
}

func TestMentionsFindWhatAQuestionNames(t *testing.T) {
	house, server := readHousehold(t, "testdata/house.txt"), readHousehold(t, "testdata/server.txt")
	index := match.New(slices.Concat(house.signatures, server.signatures[strings.Count(fileCapabilities, "\n"):]))
	for text, want := range map[string]string{
		"who turned the hall light on":     "light_switch | hall on |",
		"when was gitea last bounced?":     "container_restart | gitea |",
		"did the wiki dump work":           "db_dump | wiki |",
		"who wanted plan.md gone":          "files_delete | |",
		"what happened to redis":           "| redis |",
		"has anyone upgraded grafana":      "| grafana | upgraded",
		"was redis uninstalled":            "| redis | uninstalled",
		"does locking a door need my nod?": "door_lock | |",
		"how often does cert_renew run":    "cert_renew | |",
		"show me what was moved":           "files_move | |",
		"were the roses watered":           "sprinkler_run | roses |",
		"what ran without asking":          "| |",
		"who stopped gitea":                "container_stop | gitea |",
		"can you delete containers":        "| | delete",
		"did Cy encrypt files":             "| | encrypt",
		"did Cy mow the lawn":              "| front_lawn | mow",
		"what got deleted":                 "snapshot_prune files_delete | |",
		"who deleted the roses":            "files_delete | |",
		"the vacuum request":               "vacuum_start vacuum_dock | |",
		"is gitea running":                 "| gitea |",
		"what failed":                      "| |",
	} {
		found := index.Mentions(english.NewReader().Read(text), nil, match.Context{})
		got := append(found.Capabilities, "|")
		for _, value := range found.Values {
			got = append(got, value.Value)
		}
		if got := strings.TrimSpace(strings.Join(append(got, "|", found.Verb), " ")); got != want {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}
