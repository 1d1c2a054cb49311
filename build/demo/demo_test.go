package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

// TestMain lets the test run its own binary as the demo.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_DEMO") == "" {
		os.Exit(m.Run())
	}
	main()
}

func TestApprovingInTheTerminal(t *testing.T) {
	demo := exec.CommandContext(t.Context(), os.Args[0], "-binary", apptest.Binary(t), "-download", "1s")
	demo.Env, demo.Stderr = append(os.Environ(), "RUN_DEMO=1"), t.Output()
	keyboard, _ := demo.StdinPipe() // these fail only once the command has started
	screen, _ := demo.StdoutPipe()
	if err := demo.Start(); err != nil {
		t.Fatal(err)
	}
	approval := regexp.MustCompile(`Approve: .*`)
	var shown strings.Builder
	for lines := bufio.NewScanner(screen); lines.Scan(); {
		shown.WriteString(lines.Text() + "\n")
		if strings.Contains(lines.Text(), "#pair=") {
			_, _ = fmt.Fprintln(keyboard, approval.FindString(shown.String()))
			_ = keyboard.Close()
		}
	}
	if err := demo.Wait(); err != nil {
		t.Error(err)
	}
	for _, want := range []string{"codec.exe", "#pair=", ": Pioneer One/Season 01/Pioneer One - S01E02.mkv"} {
		if !strings.Contains(shown.String(), want) {
			t.Fatalf("%q is not in:\n%s", want, &shown)
		}
	}
}
