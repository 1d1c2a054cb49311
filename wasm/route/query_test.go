package route_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

var household = card.Vocabulary{Capabilities: []card.Signature{
	{Name: "unit_restart", Description: "Restart a service", Parameters: []card.Parameter{
		{Name: "unit", Type: card.TextValue, Required: true, Values: []string{"gitea", "emby"}},
	}},
	{Name: "files_delete", Description: "Delete a file", Parameters: []card.Parameter{{Name: "path", Type: card.PathValue, Required: true}}},
}}

// converse reads each message against the one before, and returns the last route.
func converse(router *route.Router, messages ...string) (last card.Route) {
	for _, text := range messages {
		last = router.Read(text, &card.Context{Principals: []string{"robin", "night-owl"}, Focus: last.Query})
	}
	return last
}

func TestPeriods(t *testing.T) {
	router := route.New(household)
	for words, want := range map[string]card.Period{
		"":                         {},
		"today":                    {Unit: "day"},
		"yesterday afternoon":      {Unit: "day", Ago: 1, Part: "afternoon"},
		"the day before yesterday": {Unit: "day", Ago: 2},
		"last night":               {Unit: "day", Ago: 1, Part: "night"},
		"last week":                {Unit: "week", Ago: 1},
		"in the last week":         {Unit: "week", Last: 1},
		"in the last three hours":  {Unit: "hour", Last: 3},
		"in the past 24h":          {Unit: "hour", Last: 24},
		"in the last half hour":    {Unit: "minute", Last: 30},
		"two days ago":             {Unit: "day", Ago: 2},
		"over the weekend":         {Unit: "weekend"},
		"since Monday":             {Weekday: 1, Bound: "since"},
		"before 14 March 2026":     {Day: 14, Month: 3, Year: 2026, Bound: "before"},
		"on March 3rd":             {Day: 3, Month: 3},
		"in May":                   {Month: 5},
		"on 2026-02-11":            {Day: 11, Month: 2, Year: 2026},
		"since 3pm":                {Clock: "15:00", Bound: "since"},
		"yesterday after 9:30 am":  {Unit: "day", Ago: 1, Clock: "09:30", Bound: "since"},
	} {
		if got := converse(router, "what did robin do "+words).Query; got.Period != want || got.Requester != "robin" || got.Target != "" {
			t.Errorf("%q is read as %+v, want %+v", words, got, want)
		}
	}
}

func TestAPrincipalIsFoundHoweverItIsTyped(t *testing.T) {
	router := route.New(household)
	for _, text := range []string{"what did night-owl do", "what did Night Owl do", "what did @night-owl do", "show night-owl’s failures"} {
		if got := converse(router, text).Query; got.Requester != "night-owl" || got.Domain != card.History {
			t.Errorf("%q is read as %+v", text, got)
		}
	}
	if got := converse(router, "robin, what failed today?").Query; got.Requester != "" || got.Standing != card.WentWrong {
		t.Errorf("a name that is only addressed is read as %+v", got)
	}
}

func TestAnEverydayWordCanBeATarget(t *testing.T) {
	for _, name := range []string{"Recipes", "Café", "Cafe\u0301", "q3-2026.pdf"} {
		if got := converse(route.New(household), "who deleted "+name+"?").Query; got.Target != name {
			t.Errorf("%q is read as %+v", name, got)
		}
	}
}

func TestAnUnknownWordIsAName(t *testing.T) {
	for _, text := range []string{"What happened to desk777?", "Who switched desk777?", "Who switched the lamp desk777?", "when was desk777 restarted"} {
		for _, name := range []string{"desk777", "zorblax"} {
			text := strings.ReplaceAll(text, "desk777", name)
			if got := converse(route.New(household), text).Query; !strings.Contains(got.Target, name) {
				t.Errorf("%q is read as %+v", text, got)
			}
		}
	}
}

func TestAFollowUpIsAboutTheActionInFocus(t *testing.T) {
	router := route.New(household)
	focus := card.Query{Act: card.Ask, Domain: card.History, Want: card.WantList, Standing: card.WentWrong, Latest: 1, Action: "act_77aa01bc"}
	for text, want := range map[string]string{"why?": focus.Action, "who wanted that?": focus.Action, "and yesterday?": "", "who deleted a.txt?": ""} {
		if got := router.Read(text, &card.Context{Focus: focus}).Query; got.Action != want || got.Domain != card.History {
			t.Errorf("%q is read as %+v", text, got)
		}
	}
}

func TestOnlyAnOrderHasCalls(t *testing.T) {
	router := route.New(household)
	for _, before := range []string{"hello", "restart a service", "restart emby", "is gitea running?"} {
		for _, text := range []string{
			"who restarted gitea?", "did you restart gitea", "should I restart gitea?", "don't restart gitea", "I restarted gitea myself",
			`robin said "restart gitea"`, "robin told me to restart gitea", "what if I restart gitea", "can you restart gitea without asking me?",
			"does restarting gitea need approval", "yes", "do it",
		} {
			if got := converse(router, before, text); len(got.Request.Calls) > 0 || got.Request.Repeat || got.Intent.IsAction() {
				t.Errorf("after %q, %q is %s with %+v", before, text, got.Intent, got.Request)
			}
		}
	}
	for _, messages := range [][]string{{"restart gitea"}, {"can you restart gitea?"}, {"is gitea up?", "restart it"}, {"restart a service", "gitea"}, {"unit_restart unit=gitea"}} {
		want := []card.Call{{Capability: "unit_restart", Params: []card.Param{{Name: "unit", Value: "gitea"}}}}
		if got := converse(router, messages...); !reflect.DeepEqual(got.Request.Calls, want) || !got.Intent.IsAction() {
			t.Errorf("%q is %s with %+v", messages, got.Intent, got.Request)
		}
	}
}

func TestBackingOutClosesAChoice(t *testing.T) {
	router := route.New(household)
	for _, text := range []string{"no", "No thanks", "never mind", "cancel", "cancel that", "forget it", "not gitea", "none of them"} {
		if got := converse(router, "restart a service", text); got.Query.Act != card.Forbid || len(got.Request.Candidates) > 0 {
			t.Errorf("%q is read as %+v with %+v", text, got.Query, got.Request)
		}
		if got := converse(router, "restart a service", text, "gitea"); len(got.Request.Calls) > 0 {
			t.Errorf("a value after %q asks for %+v", text, got.Request.Calls)
		}
	}
}

func TestTheAskerCanBeTheRequester(t *testing.T) {
	for text, want := range map[string]string{"what did i do today": card.Self, "what did I ask for?": card.Self, "what did I decline?": ""} {
		if got := converse(route.New(household), text).Query; got.Requester != want || got.Domain != card.History {
			t.Errorf("%q is read as %+v", text, got)
		}
	}
}

// TestConversationSoup checks that a route depends on its text and context alone.
func TestConversationSoup(t *testing.T) {
	pieces := strings.Split(`who|why|what|did|is|it|and|about|not|the|last|since|3|3pm|2026-1|may|ago|hours|half|of|at|yesterday|night|owl|robin's|`+
		`gitea|restart|deleted|failed|a.txt|a-1|act_77aa01|else|before|can you|"|,|?|-|👍|ж`, "|")
	used, random := route.New(household), rand.New(rand.NewPCG(4, 4))
	context := card.Context{Principals: []string{"robin", "night-owl", "", "é"}}
	for i := range 10000 {
		var text string
		for range 1 + random.IntN(7) {
			text += pieces[random.IntN(len(pieces))] + " "
		}
		got := used.Read(text, &context)
		if got.Query.Domain != "" && (got.Intent.IsAction() || !got.Request.IsZero()) {
			t.Fatalf("%q is both a question and a request: %+v", text, got)
		}
		if i%20 == 0 {
			if fresh := route.New(household).Read(text, &context); !reflect.DeepEqual(got, fresh) {
				t.Fatalf("%q is %+v, but to another router %+v", text, got, fresh)
			}
		}
		context.Focus = got.Query
	}
}
