package route_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

func TestAQuestionSelectsItsObservations(t *testing.T) {
	router := route.New(vocabulary)
	for text, want := range map[string]string{
		"how full is the disk?":                         "system.disks",
		"how warm is the greenhouse":                    "greenhouse.climate",
		"is the server under heavy load":                "system.load",
		"what processes are running":                    "system.processes",
		"how much battery is left, Marjorie?":           "ups",
		"did the backup finish?":                        "backup.last",
		"swap usage":                                    "system.memory",
		"process list":                                  "system.processes",
		"disk space":                                    "system.disks",
		"am I running out of storage":                   "system.disks",
		"how much space is left on the media drive":     "system.disks",
		"@luna how much RAM is free right now":          "system.memory",
		"is the box swapping":                           "system.memory",
		"show cpu and memory usage":                     "system.load system.memory",
		"disk, memory and uptime please":                "system.disks system.memory system.uptime",
		"which processes are using most memory":         "system.processes system.memory",
		"when was the last boot":                        "system.uptime",
		"how long has the machine been up":              "system.uptime",
		"what's the humidity in the greenhouse":         "greenhouse.climate",
		"what is the temperature":                       "greenhouse.climate",
		"don't delete anything, how full are the disks": "system.disks",
	} {
		got := router.Route(text)
		if strings.Join(got.Observations, " ") != want || got.Intent != card.OperationalAwareness || got.DecidedBy != "observation" {
			t.Errorf("%q is %s by %s with %q, want %s", text, got.Intent, got.DecidedBy, got.Observations, want)
		}
	}
}

func TestEachPartOfAQuestionIsAnswered(t *testing.T) {
	router := route.New(vocabulary)
	for text, want := range map[string]string{
		"how full is the disk, and is anything blocked?":                "system.disks workflow_state_analysis",
		"any pending approvals? and what's the cpu load":                "pending_approvals system.load",
		"when did the last backup finish, and is anything blocked?":     "backup.last workflow_state_analysis",
		"show the topology, ups":                                        "topology_inspection ups",
		"show the topology and capabilities":                            "capability_inspection topology_inspection",
		"what is waiting for my approval and which jobs failed":         "pending_approvals workflow_state_analysis",
		"who is working on what, how is memory, and is the log intact?": "coordination_awareness replay_inspection system.memory",
		"which jobs are queued and which have finished":                 "workflow_state_analysis",
	} {
		got := router.Route(text)
		parts := append(got.Observations, string(got.Intent))
		for _, intent := range got.Also {
			parts = append(parts, string(intent))
		}
		if slices.Sort(parts); strings.Join(parts, " ") != want {
			t.Errorf("%q asks for %q, want %s", text, parts, want)
		}
	}
}

func TestAnIncidentalWordSelectsNoObservation(t *testing.T) {
	v := vocabulary
	v.Subjects = append(slices.Clone(v.Subjects), card.Subject{Name: "ci.workflows", Description: "Blocked workflows and operational topology"})
	router := route.New(v)
	for _, text := range []string{
		"What workflows are blocked?", "Show operational topology", "how do I load a dishwasher", "who won the space race",
		"what's a good memory foam mattress", "how can I improve my memory", "i slipped a disk", "how long is the drive to Leeds",
		"what's the temperature in Paris", "what time is it", "who is driving",
		"how full is the disk? then delete the logs", "yes", "wipe the disk",
		"What is the approval process?", "did the plugin load?", "did it load?", "did jellyfin load", "has the page loaded",
		"how does the review process work", "what drives the routing", "what was the last thing approved", "what day is it",
	} {
		if got := router.Route(text); len(got.Observations) > 0 {
			t.Errorf("%q selects %q", text, got.Observations)
		}
	}
}
