package upkeep_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// faults returns the checks that doctor fails, in order.
func faults(t *testing.T, p *apptest.Process) string {
	t.Helper()
	stdout, stderr, status := p.Run("doctor", "--json")
	var findings []struct{ Check, Status, Detail, Remedy string }
	if err := json.Unmarshal([]byte(stdout), &findings); err != nil {
		t.Fatal(err, stderr)
	}
	var failed []string
	for _, f := range findings {
		if f.Status != "ok" && f.Remedy == "" {
			t.Errorf("no remedy for %+v", f)
		}
		if f.Status == "fail" {
			failed = append(failed, f.Check)
		}
	}
	if (status == 0) != (failed == nil) {
		t.Errorf("exit status %d with the faults %v", status, failed)
	}
	return strings.Join(failed, " ")
}

func TestDoctorNamesEachFault(t *testing.T) {
	p := apptest.Serve(t, "")
	expect := func(want string) {
		t.Helper()
		if got := faults(t, p); got != want {
			t.Errorf("the faults are %q, not %q", got, want)
		}
	}
	configure := func(text string) { must(t, os.WriteFile(p.Home.Config(), []byte(text), 0o600)) }
	expect("")
	must(t, os.Rename(p.Home.Workspace(), p.Home.Workspace()+"-away"))
	missed := func() bool { return faults(t, p) == "provider" } // a probe's answer lasts a second
	apptest.Eventually(t, "the provider to be missed", missed)
	p.Stop()
	expect("provider")
	must(t, os.Rename(p.Home.Workspace()+"-away", p.Home.Workspace()))
	expect("")

	configure("[sever]\n")
	expect("configuration")
	configure("[server]\nlisten = \"0.0.0.0:7427\"\n") // only read: no server runs
	expect("exposure")
	configure("")
	if runtime.GOOS != "windows" {
		must(t, os.Chmod(p.Home.Dir, 0o755))
		must(t, os.Chmod(p.Home.OperatorToken(), 0o644))
		expect("permissions")
		must(t, os.Chmod(p.Home.Dir, 0o700))
	}
	must(t, os.Remove(p.Home.SigningKey()))
	expect("evidence")
	if _, stderr, status := p.Run("evidence", "accept"); status != 0 {
		t.Fatal(stderr)
	}
	expect("")
	must(t, os.Remove(p.Home.Database()))
	expect("store")
	must(t, os.RemoveAll(p.Home.Dir))
	expect("home")
}

func TestDoctorFailsForAModelThatTheServerLacks(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"object":"list","data":[{"id":"llama3.2:latest"}]}`)
	}))
	defer server.Close()
	for model, want := range map[string]string{"llama3.2": "", "mistral": "provider"} {
		p := apptest.Serve(t, fmt.Sprintf("[llm]\nbase_url = %q\nmodel = %q\n", server.URL, model))
		if got := faults(t, p); got != want {
			t.Errorf("with %s the faults are %q, not %q", model, got, want)
		}
	}
}
