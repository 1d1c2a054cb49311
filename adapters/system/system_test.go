package system_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/system"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

func TestReadings(t *testing.T) {
	summaries := map[string]string{
		"system.disks":     `is \d+% full, with .+B free`,
		"system.memory":    `^Memory is [1-9]\d*% used, with .+B available`,
		"system.load":      `^The load is \d+\.\d\d on \d+ core`,
		"system.processes": `^Of [1-9]\d* running processes, .+ uses the most memory`,
		"system.uptime":    `up for \d+ (day|hour|minute)`,
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, o := range system.New().Observations {
		reading, err := o.Read(t.Context())
		if err != nil || !regexp.MustCompile(summaries[o.Name]).MatchString(reading.Summary) || len(reading.Rows) == 0 {
			t.Errorf("%s read %+v, %v", o.Name, reading, err)
		}
		if _, err := o.Read(cancelled); err == nil || o.Agents {
			t.Errorf("%s ignores cancellation or is open to agents", o.Name)
		}
		delete(summaries, o.Name)
	}
	if len(summaries) > 0 {
		t.Errorf("not registered: %v", summaries)
	}
}

func TestProcessesShowNoCommandLine(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux names a process after the link that started it")
	}
	link := filepath.Join(t.TempDir(), "a-long-program-name")
	if err := os.Symlink("/bin/sh", link); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(link, "-c", "read line # hunter2")
	cmd.Args[0] = "a-long-program-name--password=hunter2"
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("the program did not start", err)
	}
	defer func() { _, _ = input.Close(), cmd.Wait() }()
	for _, o := range system.New().Observations {
		reading, err := o.Read(t.Context())
		if text := fmt.Sprint(reading); strings.Contains(text, "hunter2") || strings.Contains(text, "a-long-program-") != (o.Name == "system.processes") {
			t.Errorf("%s read %s, %v", o.Name, text, err)
		}
	}
}

func TestQuestionsSelectTheirObservations(t *testing.T) {
	var vocabulary card.Vocabulary
	for _, o := range system.New().Observations {
		vocabulary.Subjects = append(vocabulary.Subjects, o.Subject)
	}
	router := route.New(vocabulary)
	for text, want := range map[string]string{
		"How full is the disk?":                          "disks",
		"how much space is left":                         "disks",
		"are my drives filling up?":                      "disks",
		"am I running out of disk space?":                "disks",
		"how much storage do I have left?":               "disks",
		"How much RAM is free?":                          "memory",
		"memory usage":                                   "memory",
		"what's the load average?":                       "load",
		"how busy is the CPU?":                           "load",
		"which processes are running?":                   "processes",
		"what's the uptime?":                             "uptime",
		"how long has the server been up?":               "uptime",
		"when was the last reboot?":                      "uptime",
		"how full is the disk, and is anything blocked?": "disks",
		"show disk and memory":                           "disks memory",
		"What workflows are blocked?":                    "",
		"what is using the most memory?":                 "memory processes",
		"is storage available for approvals?":            "",
		"wipe the disk":                                  "",
	} {
		if got := strings.ReplaceAll(strings.Join(router.Route(text).Observations, " "), "system.", ""); got != want {
			t.Errorf("%q selected %q, want %q", text, got, want)
		}
	}
}
