package route_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

// selection spells a route's capability and parameters: "files_move from=a|to=b".
func selection(r card.Route) string {
	var params []string
	for _, p := range r.Params {
		params = append(params, p.Name+"="+p.Value)
	}
	return strings.TrimSpace(r.Capability + " " + strings.Join(params, "|"))
}

var selected = map[string]string{
	"delete Cafe\u0301":                      "files_delete path=Cafe\u0301",
	"delete Notes.TXT":                       "files_delete path=Notes.TXT",
	"  DELETE   the file a.txt.\n":           "files_delete path=a.txt",
	"@luna please delete a.txt, thanks! 🙏":   "files_delete path=a.txt",
	"<@1234> could you delete a.txt for me?": "files_delete path=a.txt",
	"delete my holiday photo.jpg":            "files_delete path=my holiday photo.jpg",
	"delete do-not-touch.txt":                "files_delete path=do-not-touch.txt",
	"delete report (1).pdf":                  "files_delete path=report (1).pdf",
	"delete notes:todo.md":                   "files_delete path=notes:todo.md",
	"delete ../x":                            "files_delete path=../x",
	"delete résumé.pdf":                      "files_delete path=résumé.pdf",
	`delete "if not now, when?.txt"`:         "files_delete path=if not now, when?.txt",
	"delete “a and b.txt”.":                  "files_delete path=a and b.txt",
	"delete 'bob's list.txt'":                "files_delete path=bob's list.txt",
	"delete `a.txt`":                         "files_delete path=a.txt",
	"move a to b":                            "files_move from=a|to=b",
	`move "a to b.txt" to old/c.txt`:         "files_move from=a to b.txt|to=old/c.txt",
	"write don't go to bed, ok? to todo.md":  "files_write content=don't go to bed, ok?|path=todo.md",
	"write one\ntwo to a.txt":                "files_write content=one\ntwo|path=a.txt",
	`write hi to "road to nowhere.txt"`:      "files_write content=hi|path=road to nowhere.txt",
	`write "" to a.txt`:                      "files_write content=|path=a.txt",
	"note call mum, please!":                 "note_add text=call mum, please!",
	`note "call mum" please`:                 "note_add text=call mum",
	"list files":                             "files_list",
	"list files?":                            "files_list",
	"list files in .":                        "files_list path=.",
	"list files in docs/ please":             "files_list path=docs/",
	"read README":                            "files_read path=README",
	"get The Simpsons S01E02":                "chen_acquire show=The Simpsons|season=01|episode=02",
	"get the 100 2x13":                       "chen_acquire show=the 100|season=2|episode=13",
	"get Law and Order s3e4":                 "chen_acquire show=Law and Order|season=3|episode=4",
	"get What If s1e1":                       "chen_acquire show=What If|season=1|episode=1",
	"get Love, Death & Robots s1e1":          "chen_acquire show=Love, Death & Robots|season=1|episode=1",
	"get Mr. Robot s1e1":                     "chen_acquire show=Mr. Robot|season=1|episode=1",
	"can you restart jellyfin now?":          "service_restart unit=jellyfin",
	"switch the living room lamp":            "lamp_set name=living room",
	"Is the desk lamp on?":                   "lamp_get name=desk",
	"hey, kitchen lights off":                "lamp_off name=kitchen",
	"do not disturb":                         "scene_quiet",
	"delete „My File.txt“":                   "files_delete path=My File.txt",
	"delete «My File.txt»":                   "files_delete path=My File.txt",
	"delete \"My File.txt”":                  "files_delete path=My File.txt",
	"delete ‘Bob’s File.txt’.":               "files_delete path=Bob’s File.txt",
	"delete 日本語  party🎉.txt":                 "files_delete path=日本語  party🎉.txt",
	"delete This Is Us.mkv":                  "files_delete path=This Is Us.mkv",
	"delete Screenshot at 10.32.png":         "files_delete path=Screenshot at 10.32.png",
	"restart getty@tty1.service.":            "service_restart unit=getty@tty1.service",
	"good afternoon, restart Plex please":    "service_restart unit=Plex",
	"move A B.txt to Old Stuff/A B.txt.":     "files_move from=A B.txt|to=Old Stuff/A B.txt",
	"write “she said \"no\".” to a.txt":      "files_write content=she said \"no\".|path=a.txt",
	"get how i met your mother s1e1":         "chen_acquire show=how i met your mother|season=1|episode=1",
	"get No Offence s1e1":                    "chen_acquire show=No Offence|season=1|episode=1",
	"Good night!":                            "scene_night",
}

var unselected = []string{
	"don't delete a.txt", "do not restart plex", "never delete a.txt", "delete a.txt?", "should I delete a.txt", "did you delete a.txt",
	"delete a.txt if it is empty", "if it is empty delete a.txt", "delete a.txt tomorrow", "maybe delete a.txt", "delete a.txt, not b.txt",
	"delete a.txt and restart plex", "delete a.txt then b.txt", "delete a.txt and b.txt", "delete a.txt, b.txt", "delete a.txt; reboot",
	"delete a.txt. What is blocked", "delete a.txt\ndelete b.txt", "delete a.txt - just kidding", "delete a.txt no wait", "delete a.txt 👎",
	"restart plex because it hung", "restart plex or caddy", "show status and delete a.txt", `"delete a.txt"`, "> delete a.txt",
	"`delete a.txt`", "**delete** a.txt", "~~delete a.txt~~", "ｄｅｌｅｔｅ a.txt", "de\u200blete a.txt", "dеlete a.txt", `delete "a.txt`,
	`delete "a" and "b"`, "delete", "delete please", "delete it", "Delete the workflow state file", "read my messages",
	"move a.txt if you like to b.txt", "get x and delete y s1e1", "get andor s1", "get andor sXeY", "undelete a.txt",
	"write x to a.txt and move it to b.txt", "write x to a.txt if it is empty", "don't turn the kitchen lights off",
	"are the kitchen lights off", "kitchen lights off?", "switch the desk lamp off", "move on to the next thing", "don't note this",
	"delete a.txt？", "no, delete a.txt 🤔", "delete a.txt?!",
	"restart plex is what he said", "restart plex said Bob", "restart plex would be bad", "restart plex failed", "restart status",
	"restart nothing", "restart none of them", "restart which one", "restart plex at 5pm", "restart plex in ten minutes",
	"could you restart plex in theory", "hypothetically, could you restart plex", "restart plex if needed", "if so restart plex",
	"Bob: restart plex", "restart plex, Bob", "he said kitchen lights off", "someone turned the kitchen lights off",
	"no kitchen lights off", "tell me why kitchen lights off", "> kitchen lights off", "switch the desk or the hall lamp",
	"get rid of Andor s1e1", "get the status of Andor s1e1", "move how to cook.txt to old", "delete Photos of Luna",
	"delete Apocalypse Now", "delete party🎉", "write hi to a.txt is what he typed",
}

func TestAPhraseSelectsItsCapability(t *testing.T) {
	router := route.New(vocabulary)
	for text, want := range selected {
		if got := router.Route(text); selection(got) != want || got.DecidedBy != "phrase" {
			t.Errorf("%q selects %q by %s, want %q", text, selection(got), got.DecidedBy, want)
		}
	}
}

func TestAnythingMoreOrLessSelectsNothing(t *testing.T) {
	router := route.New(vocabulary)
	for _, text := range unselected {
		if got := selection(router.Route(text)); got != "" {
			t.Errorf("%q selects %q", text, got)
		}
	}
}

func TestThePolicyRatesAPhrase(t *testing.T) {
	router := route.New(vocabulary)
	for text, want := range map[string]card.Intent{
		"read a.txt":                     card.ExecutionRequest,
		"restart plex":                   card.ExecutionRequest,
		"get andor s1e1":                 card.MutationRequest,
		"delete backups/all.txt":         card.MutationRequest,
		"delete all-hands.txt":           card.MutationRequest,
		`delete "everything"`:            card.MutationRequest,
		"write nuke the disk to todo.md": card.MutationRequest,
		"delete backups":                 card.DangerousMutationRequest,
	} {
		if got := router.Route(text); got.Intent != want || got.Capability == "" {
			t.Errorf("%q is %s of %q, want %s", text, got.Intent, got.Capability, want)
		}
	}
}

func TestATieSelectsNeither(t *testing.T) {
	router := route.New(card.Vocabulary{Phrases: []card.Phrase{
		{Capability: "one", Pattern: "open {a} door"}, {Capability: "two", Pattern: "open back {b}"},
		{Capability: "broken", Pattern: "open {"}, {Pattern: "open back door"},
	}})
	got := router.Route("open back door")
	if got.Capability != "" || !got.Intent.IsAction() || !strings.Contains(got.Reason, "one") || !strings.Contains(got.Reason, "two") {
		t.Errorf("got %+v", got)
	}
}

func TestPatternsAreValidated(t *testing.T) {
	names, err := route.Placeholders("get {show} s{season}e{episode}")
	if err != nil || !slices.Equal(names, []string{"show", "season", "episode"}) {
		t.Errorf("got %q, %v", names, err)
	}
	for pattern, cause := range map[string]string{
		"": "at least one word", "{a} {b}": "at least one word", "go {a": "never closed", "go a}": "no {",
		"go {}": "not a parameter", "go {a} {a}": "twice", "go {a}{b}": "nothing separates",
	} {
		if _, err := route.Placeholders(pattern); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", pattern, err, cause)
		}
	}
	if route.PhraseKey(" Move {a}  TO {b}.") != route.PhraseKey("move {from} to {to}") || route.PhraseKey("go {a}") == route.PhraseKey("go a") {
		t.Error("keys must be equal exactly for patterns that match the same messages")
	}
}

// FuzzPhrase checks that any pattern yields exactly its placeholders, cut from the text.
func FuzzPhrase(f *testing.F) {
	for i, text := range slices.Concat(unselected, []string{"get a b s1e2", `write "a" to b`, "move a to b please"}) {
		f.Add(vocabulary.Phrases[i%len(vocabulary.Phrases)].Pattern, text, i%2 == 0)
	}
	for text := range selected {
		f.Add("delete {content}", text, false)
	}
	f.Fuzz(func(t *testing.T, pattern, text string, readOnly bool) {
		slots := append([]card.Slot{{Name: "content", Verbatim: true}}, episodeSlots...)
		got := route.New(card.Vocabulary{Phrases: []card.Phrase{{Capability: "c", Pattern: pattern, ReadOnly: readOnly, Slots: slots}}}).Route(text)
		if got.Capability == "" {
			return
		}
		names, err := route.Placeholders(pattern)
		if err != nil || len(names) != len(got.Params) {
			t.Fatalf("%q on %q gave %+v, %v", pattern, text, got.Params, err)
		}
		rest := text
		for i, p := range got.Params {
			var found bool
			if _, rest, found = strings.Cut(rest, p.Value); !found || p.Name != names[i] {
				t.Fatalf("%q on %q gave %+v", pattern, text, got.Params)
			}
		}
	})
}
