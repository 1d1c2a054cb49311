//go:build interop

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
)

const (
	modelAnswer  = "The work is sound."
	chatTemplate = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}{% if add_generation_prompt %}assistant: %s{% endif %}"
)

// tinyModel says how a model's template ends the prompt, and what it then writes.
type tinyModel struct {
	promptEnd string
	pieces    []string
}

var tinyModels = map[string]tinyModel{
	"plain":    {"", []string{"The work", " is", " sound."}},
	"tagged":   {"", []string{"<think>", "Musing", " aloud", "</think>", "The work", " is", " sound."}},
	"unmarked": {"<think>\n", []string{"Musing", " aloud", "</think>", "The work", " is", " sound."}},
}

func (m tinyModel) write(t *testing.T) string {
	return writeGGUF(t, strings.Replace(chatTemplate, "%s", m.promptEnd, 1), m.pieces...)
}

func llmTable(url, model string) string {
	return fmt.Sprintf("[llm]\nbase_url = %q\nmodel = %q\n", url, model)
}

func askForAdvice(t *testing.T, host *apptest.Host) (reply, streamed string) {
	got, err := host.Operator().Session.Ask(t.Context(), kernel.Question{Text: "Am I in a rabbit hole?", OnDelta: func(delta string) { streamed += delta }})
	if err != nil {
		t.Fatal(err)
	}
	return apptest.Pick(got).Text(), streamed
}

// wantAnswers asks twice, as the first answer teaches Ancient how the model begins.
func wantAnswers(t *testing.T, table string) {
	host := apptest.Start(t, table)
	for range 2 {
		if reply, streamed := askForAdvice(t, host); strings.TrimSpace(streamed) != modelAnswer || !strings.Contains(reply, modelAnswer) || strings.Contains(reply, "Musing") {
			t.Errorf("streamed %q, then replied:\n%s", streamed, reply)
		}
	}
	host.Configure(table + "max_tokens = 2\n")
	if reply, streamed := askForAdvice(t, host); !strings.Contains(reply, "ran out of tokens") || strings.Contains(reply+streamed, "Musing") {
		t.Errorf("with two tokens it streamed %q, then replied:\n%s", streamed, reply)
	}
}

func wantDoctor(t *testing.T, table, want string) {
	t.Helper()
	if stdout, stderr, _ := apptest.Serve(t, table).Run("doctor"); !strings.Contains(strings.Join(strings.Fields(stdout), " "), want) {
		t.Errorf("want %q in:\n%s%s", want, stdout, stderr)
	}
}

func serveLlamaCpp(t *testing.T, args ...string) (url string) {
	port, url := freeAddress(t)
	newOffline(t).serve(url+"/health", installed(t, "llama-server"), append(args, "--offline", "--host", "127.0.0.1", "--port", port, "--threads", "1")...)
	return url
}

func TestLlamaCppAnswersWithoutItsReasoning(t *testing.T) {
	for name, model := range tinyModels {
		for _, format := range []string{"auto", "none"} {
			t.Run(name+"/"+format, func(t *testing.T) {
				wantAnswers(t, llmTable(serveLlamaCpp(t, "--model", model.write(t), "--reasoning-format", format), "any"))
			})
		}
	}
}

func TestLlamaCppNeedsTheRightNameOnlyAsARouter(t *testing.T) {
	file := tinyModels["plain"].write(t)
	wantDoctor(t, llmTable(serveLlamaCpp(t, "--model", file), "any"), "ok provider model")
	router := serveLlamaCpp(t, "--models-dir", filepath.Dir(file))
	wantDoctor(t, llmTable(router, "tiny"), "ok provider model")
	wantDoctor(t, llmTable(router, "any"), `no model "any"; it has`)
}

func TestOllama(t *testing.T) {
	o, ollama := newOffline(t), installed(t, "ollama")
	_, url := freeAddress(t)
	o.env = append(o.env, "OLLAMA_HOST="+url, "OLLAMA_NO_CLOUD=1")
	o.serve(url, ollama, "serve")
	wantDoctor(t, llmTable(url, "plain"), `no model "plain", nor any other`)
	for name, model := range tinyModels {
		file := filepath.Join(t.TempDir(), "Modelfile")
		recipe := fmt.Sprintf("FROM %s\nPARAMETER num_thread 1\nTEMPLATE \"\"\"{{ .System }}\n{{ .Prompt }}\nassistant: %s\"\"\"\n", model.write(t), model.promptEnd)
		if err := os.WriteFile(file, []byte(recipe), 0o600); err != nil {
			t.Fatal(err)
		}
		if output, err := o.command(ollama, "create", name, "--file", file).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		t.Run(name, func(t *testing.T) { wantAnswers(t, llmTable(url, name)) })
	}
	wantDoctor(t, llmTable(url, "Plain"), "ok provider model")
	wantDoctor(t, llmTable(url, "plain:8b"), `no model "plain:8b"; it has`)
}
