package app_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
)

const lamp = `# A lamp.
[capability.lamp]
adapter = "http"
method = "POST"
url = "http://127.0.0.1:1/{name}"
authority_mode = "require_lich"
phrases = ["switch the {name} lamp"]
params.name = { type = "string" }
`

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestAFileAsPeopleSaveItMeansTheSame(t *testing.T) {
	definition := func(source string) string {
		setup, err := app.ReadSetup(apptest.NewHome(t, source))
		if err != nil {
			t.Fatal(err)
		}
		entry, err := setup.Snapshot().Lookup("lamp")
		if err != nil {
			t.Fatal(err)
		}
		return entry.Definition()
	}
	want := definition(lamp)
	for name, source := range map[string]string{
		"CRLF":               strings.ReplaceAll(lamp, "\n", "\r\n"),
		"byte-order mark":    "\uFEFF" + lamp,
		"UTF-16":             utf16(lamp, unicode.LittleEndian),
		"UTF-16, big-endian": utf16(lamp, unicode.BigEndian),
		"indented":           strings.ReplaceAll(lamp, "\n", "  \n\t"),
		"no last newline":    strings.TrimSpace(lamp),
		"capitals":           strings.NewReplacer("require_lich", "Require_Lich", `"http"`, `"HTTP"`, "POST", "post", "url =", "URL =").Replace(lamp),
	} {
		if definition(source) != want {
			t.Errorf("%s gives another capability", name)
		}
	}
}

func TestABadFileNamesTheLineAndTheCause(t *testing.T) {
	edit := func(old, replacement string) string { return strings.Replace(lamp, old, replacement, 1) }
	for _, c := range []struct{ source, want string }{
		{edit("authority_mode", "authority_mod"), `line 6: .*did you mean "authority_mode"`},
		{edit("[capability.", "[capabilities."), `line 2: .*did you mean "capability"`},
		{edit(`authority_mode = "require_lich"`, ""), `line 2, \[capability.lamp\]: authority_mode .* no default`},
		{edit("require_lich", "ask"), `line 2, .*authority_mode must be`},
		{edit(`adapter = "http"`, ""), `line 2, .*needs adapter`},
		{edit(`"http"`, `"ftp"`), `no adapter "ftp"`},
		{edit(`"POST"`, `“POST”`), `line 4: .*U\+201C '“'`},
		{edit("method =", "method\u00a0="), `line 4: .*U\+00A0`},
		{utf16(lamp, unicode.LittleEndian)[2:], `line 1: .*UTF-16`},
		{edit("method", "méthod"), `line 4: .*U\+00E9 'é'`},
		{edit(`type = "string"`, `type = "string", pattern = "("`), `line 2, .*params.name: `},
		{"[observation.x]\ndescription = \"x\"\nadapter = \"command\"\nargv = [\"echo\", \"{u}\"]\nparams.u = {}", `only among listed values`},
		{edit(`["switch the {name} lamp"]`, `"switch"`), `line 7: `},
		{edit("the {name}", "the {room}"), `\{room\} is not a declared parameter`},
		{edit(`type = "string"`, `type = "string", maxlenght = 3`), `"maxlenght" is not a JSON Schema keyword`},
		{edit(`type = "string"`, `type = "text"`), `not "text"`},
		{edit("switch the {name} lamp", "delete {name}"), `files_delete has it`},
		{edit("capability.lamp", "capability.files_read"), `files_read: that name is taken`},
		{lamp + `expires_after = "soon"`, `line 9: .*length of time`},
		{lamp + `expires_after = 15`, `line 9: `},
		{lamp + `argv = ["true"]`, `belong to the command adapter`},
		{lamp + lamp, `line 10: .*lamp`},
		{"[capability.files_raed]\nauthority_mode = \"require_lich\"", `did you mean files_read`},
		{"[workflow.w]\nsteps = [{ capability = \"files_wirte\" }]", `did you mean files_write`},
		{"[files.roots]\nall = \"/\"", `line 1, \[files.roots\]: .*expose Ancient's own home`},
		{"[files.roots]\nnotes = \"notes\"", `not an absolute path`},
		{"[secrets]\nkey = \"hunter2\"", `^[^h]*line 2: `},
		{"[limits]\nrequests_per_second = -1", `cannot be negative`},
		{"[observation.x]\ndescription = \"x\"", `exactly one of`},
		{"[workflow.w]\nsteps = [{ capability = \"files_read\", params = { path = \"{p}\" } }]", `step 1: \{p\} is not a declared`},
		{"[router.examples]\nlich_decision = [\"yes\"]", `"lich_decision" is not one`},
	} {
		_, err := app.ReadSetup(apptest.NewHome(t, c.source))
		if err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got the error %v, want %s, for:\n%s", err, c.want, c.source)
		}
	}
}

func TestTheFileIsReloadedHoweverItIsSaved(t *testing.T) {
	h := apptest.Start(t, "")
	user := h.Operator()
	feed, _ := user.Session.Subscribe(-1, func() {})
	notice := func(words string) {
		t.Helper()
		apptest.Eventually(t, "a notice that says "+words, func() bool {
			events := feed.Next(nil)
			return len(events) > 0 && strings.Contains(events[len(events)-1].Card.Head().Text, words)
		})
	}
	inPlace := func(path string, data []byte) error { return os.WriteFile(path, data, 0o600) }
	for i, save := range []func(string, []byte) error{inPlace, home.WriteFile, home.WriteFile, inPlace} {
		name := "lamp" + strings.Repeat("x", i)
		if err := save(h.Home.Config(), []byte(strings.Replace(lamp, ".lamp", "."+name, 1))); err != nil {
			t.Fatal(err)
		}
		apptest.Eventually(t, name, func() bool { return user.Invoke(name, `{"name":"a"}`).Review != nil })
	}

	if err := inPlace(h.Home.Config(), []byte("[capability")); err != nil {
		t.Fatal(err)
	}
	notice("line 1")
	if user.Ask("switch the hall lamp").Review == nil || !strings.Contains(user.Ask("What is the current operational posture?").Text(), "line 1") {
		t.Fatal("the last good file should stay in force, and the posture say why")
	}
}

func TestTheOperatorsWordsApplyOnReload(t *testing.T) {
	h := apptest.Start(t, "")
	h.Configure("[router]\ndanger_terms = [\"defenestrate\"]\nexamples.replay_inspection = [\"consult the scrolls\"]")
	user := h.Operator()
	if got := user.Ask("defenestrate the cache").Route.Intent; got != card.DangerousMutationRequest {
		t.Errorf("the term gave %s", got)
	}
	if got := user.Ask("Consult the scrolls.").Route.Intent; got != card.ReplayInspection {
		t.Errorf("the example gave %s", got)
	}
}

// The examples of the manual are the first thing that a user pastes.
func TestTheDocumentedExamplesLoad(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(apptest.Checkout(), "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatal("no docs", err)
	}
	for _, page := range append(pages, filepath.Join(apptest.Checkout(), "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			if strings.Contains(block[1], "[[case]]") { // a plugin's tests
				continue
			}
			if strings.Contains(block[1], `mcp = "files"`) { // it follows that server's own example
				block[1] += "[mcp.files]\ncommand = [\"server\"]"
			}
			if _, err := app.ReadSetup(apptest.NewHome(t, block[1])); err != nil {
				t.Errorf("%s: %v, in:\n%s", filepath.Base(page), err, block[1])
			}
		}
	}
}

func TestAHomeThatDoesNotExistYetHasTheBuiltInVocabulary(t *testing.T) {
	if vocabulary, err := app.Vocabulary(home.Home{Dir: t.TempDir()}); err != nil || len(vocabulary.Phrases) == 0 {
		t.Fatal(vocabulary, err)
	}
}

func TestParametersKeepTheirDeclaredOrder(t *testing.T) {
	setup, err := app.ReadSetup(apptest.NewHome(t, lamp+"params.zone.type = \"string\"\n[capability.lamp.params.area]\ntype = \"string\""))
	must(t, err)
	for _, c := range setup.Snapshot().DescribeAll() {
		if c.Name == "lamp" && !regexp.MustCompile(`"name":.*"zone":.*"area":`).MatchString(c.Schema) {
			t.Error(c.Schema)
		}
	}
}

func TestAnObservationTakesListedValues(t *testing.T) {
	setup, err := app.ReadSetup(apptest.NewHome(t, `[observation.unit]
description = "A service's state"
adapter = "command"
argv = ["sh", "-c", "echo {unit} stopped; exit 3"]
exit_codes = [0, 3]
params.unit = { enum = ["caddy", "plex"] }`))
	must(t, err)
	observation := setup.Snapshot().Observations["unit"]
	reading, err := observation.ReadFor(t.Context(), []card.Param{{Name: "unit", Value: observation.Params[0].Values[1]}})
	if reading.Summary != "plex stopped" {
		t.Fatal(reading, err)
	}
}
