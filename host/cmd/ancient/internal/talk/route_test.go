package talk_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/talk"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
)

func route(h home.Home, in io.Reader, out io.Writer) error {
	root := &cobra.Command{Use: "ancient", SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(talk.Commands(
		func() (home.Home, error) { return h, nil },
		func(home.Home) (card.Vocabulary, error) {
			return card.Vocabulary{Phrases: []card.Phrase{{Capability: "lamp_set", Pattern: "switch lamp {number}"}}}, nil
		})...)
	root.SetArgs([]string{"route"})
	root.SetIn(in)
	root.SetOut(out)
	return root.Execute()
}

func preparedHome(t testing.TB) home.Home {
	h := home.Home{Dir: t.TempDir()}
	if err := h.Prepare(); err != nil {
		t.Fatal(err)
	}
	return h
}

func TestRouteKeepsOrderAroundBadLines(t *testing.T) {
	const total = 3000
	bad := map[int]string{7: "{", 300: `{"text":5}`, 301: "null", 2000: `{"text":"` + strings.Repeat("x", 3<<20) + `"}`}
	var in, out strings.Builder
	in.WriteString("\ufeff")
	for n := 1; n <= total; n++ {
		line, isBad := bad[n]
		if !isBad {
			line = fmt.Sprintf(`{"id":1,"text":"switch lamp %d"}`, n)
		}
		in.WriteString(line + "\r\n")
	}
	if err := route(preparedHome(t), strings.NewReader(strings.TrimSpace(in.String())), &out); err == nil {
		t.Error("bad lines did not fail the command")
	}
	n := 0
	for line := range strings.Lines(out.String()) {
		n++
		var got struct {
			card.Route
			Error string
			Line  int
		}
		if err := json.Unmarshal([]byte(line), &got); err != nil {
			t.Fatal(err)
		}
		if _, isBad := bad[n]; isBad && (got.Error == "" || got.Line != n) || !isBad && (len(got.Params) != 1 || got.Params[0].Value != fmt.Sprint(n)) {
			t.Fatalf("line %d got %s", n, line)
		}
	}
	if n != total {
		t.Errorf("got %d lines, want %d", n, total)
	}
}

func TestRouteAnswersWhileItsInputStaysOpenAndMakesNoHome(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	h := home.Home{Dir: filepath.Join(t.TempDir(), "none")}
	in, ask := io.Pipe()
	answers, out := io.Pipe()
	go func() { _ = out.CloseWithError(route(h, in, out)) }()
	reader := bufio.NewReader(answers)
	for _, piece := range []string{`{"text":"status"}` + "\n" + `{"text":`, `"status"}` + "\n"} {
		_, _ = io.WriteString(ask, piece)
		if line, err := reader.ReadString('\n'); err != nil || !strings.Contains(line, "operational_awareness") {
			t.Fatalf("got %q, %v", line, err)
		}
	}
	_ = ask.Close()
	if rest, err := io.ReadAll(reader); err != nil || len(rest) > 0 {
		t.Errorf("then came %q, %v", rest, err)
	}
	if _, err := os.Stat(h.Dir); err == nil {
		t.Error("a home was created")
	}
}

func BenchmarkRouteLines(b *testing.B) {
	const lines = 100_000
	h := preparedHome(b)
	in := strings.Repeat(`{"text":"is anything stuck waiting on me right now?"}`+"\n", lines)
	_ = route(h, strings.NewReader(""), io.Discard) // compiles the core
	for b.Loop() {
		if err := route(h, strings.NewReader(in), io.Discard); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N)*lines/b.Elapsed().Seconds(), "lines/s")
}
