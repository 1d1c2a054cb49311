package route_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
)

var episodeSlots = []card.Slot{{Name: "season", Digits: true}, {Name: "episode", Digits: true}}

// vocabulary is that of a small installation.
var vocabulary = card.Vocabulary{
	Phrases: []card.Phrase{
		{Capability: "chen_acquire", Pattern: "get {show} s{season}e{episode}", Slots: episodeSlots},
		{Capability: "chen_acquire", Pattern: "get {show} {season}x{episode}", Slots: episodeSlots},
		{Capability: "files_delete", Pattern: "delete {path}"},
		{Capability: "files_delete", Pattern: "delete the file {path}"},
		{Capability: "files_move", Pattern: "move {from} to {to}"},
		{Capability: "files_write", Pattern: "write {content} to {path}", Slots: []card.Slot{{Name: "content", Verbatim: true}}},
		{Capability: "files_read", Pattern: "read {path}", ReadOnly: true},
		{Capability: "files_list", Pattern: "list files", ReadOnly: true},
		{Capability: "files_list", Pattern: "list files in {path}", ReadOnly: true},
		{Capability: "service_restart", Pattern: "restart {unit}"},
		{Capability: "lamp_set", Pattern: "Switch the {name} lamp"},
		{Capability: "lamp_get", Pattern: "is the {name} lamp on?", ReadOnly: true},
		{Capability: "lamp_off", Pattern: "{name} lights off"},
		{Capability: "note_add", Pattern: "note {text}", Slots: []card.Slot{{Name: "text", Verbatim: true}}},
		{Capability: "scene_quiet", Pattern: "do not disturb"},
		{Capability: "scene_night", Pattern: "good night"},
	},
	Subjects: []card.Subject{
		{Name: "system.disks", Description: "How full each disk is", Terms: []string{"storage", "space", "drive"}},
		{Name: "system.memory", Description: "Memory and swap in use", Terms: []string{"ram", "swapping"}},
		{Name: "system.load", Description: "Processor load averages", Terms: []string{"cpu"}},
		{Name: "system.processes", Description: "The processes that use most processor time and memory"},
		{Name: "system.uptime", Description: "How long the machine has been up", Terms: []string{"last boot"}},
		{Name: "greenhouse.climate", Description: "Temperature and humidity in the greenhouse"},
		{Name: "backup.last", Description: "When the last backup finished, and how big it was", Terms: []string{"restic"}},
		{Name: "ups", Description: "Battery charge and runtime"},
	},
}

// testSentences returns the texts of one of the repository's evaluation sets.
func testSentences(tb testing.TB, set string) []string {
	tb.Helper()
	data, err := os.ReadFile("../../build/train/data/test/" + set + ".tsv")
	if err != nil {
		tb.Fatal(err)
	}
	var texts []string
	for line := range strings.Lines(string(data)) {
		if _, text, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			texts = append(texts, strings.ReplaceAll(text, `\n`, "\n"))
		}
	}
	return texts
}
