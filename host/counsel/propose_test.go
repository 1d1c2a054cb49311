package counsel_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/counsel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestPropose(t *testing.T) {
	const good, none, malformed = `{"capability": "files_delete", "params": {"path":"a"}}`, "none", "malformed"
	for reply, want := range map[string]string{
		good:                                            `files_delete {"path":"a"}`,
		"Sure:\n```json\n" + good + "\n```":             `files_delete {"path":"a"}`,
		`{"capability": "files_delete"}`:                `files_delete {}`,
		`{"capability": null}`:                          none,
		`{"capability": "format_disk"}`:                 none,
		`{"capability": "keeper_task_management"}`:      none,
		"I have deleted it.":                            malformed,
		good + good:                                     malformed,
		"[" + good + "," + good + "]":                   malformed,
		good[:30]:                                       malformed,
		good + strings.Repeat(" ", 1<<20):               malformed,
		`{"capability": "files_delete", "params": "a"}`: malformed,
	} {
		proposal, err := counsel.Propose(t.Context(), &script{chunks: cut(reply, 5)}, "get rid of a", registry)
		got := proposal.Capability + " " + string(proposal.Params)
		if errors.Is(err, counsel.ErrNoProposal) {
			got = none
		} else if err != nil {
			got = malformed
		}
		if got != want {
			t.Errorf("%.60q gave %s (%v), want %s", reply, got, err, want)
		}
	}
}

func TestThePromptFitsASmallModel(t *testing.T) {
	capabilities := make([]card.Capability, 1000)
	for i := range capabilities {
		capabilities[i] = card.Capability{Name: fmt.Sprint("job_", i), Adapter: "http", Description: strings.Repeat("Start the usual job. ", 50)}
	}
	capabilities[777] = card.Capability{
		Name: "service_restart", Adapter: "command", Description: "Restart a user service",
		Schema: `{"properties":{"unit":{"enum":["jellyfin","caddy"]},"wait":{"type":"integer"}},"required":["unit"]}`,
	}
	model := &script{chunks: []string{`{"capability":"service_restart","params":{"unit":"caddy"}}`}}
	request := "give the Caddy thing a kick " + strings.Repeat("z", 1950)
	if _, err := counsel.Propose(t.Context(), model, request, capabilities); err != nil {
		t.Fatal(err)
	}
	const line = `Capabilities:` + "\n" + `- service_restart(unit: "jellyfin"|"caddy", wait?: integer): Restart a user service`
	if size := len(model.system) + len(model.user); size > 8000 || !strings.Contains(model.system, line) {
		t.Errorf("the prompt has %d bytes: %.700s", size, model.system)
	}
	if _, err := counsel.Propose(t.Context(), model, request+request, capabilities); !errors.Is(err, counsel.ErrNoProposal) {
		t.Errorf("a request that does not fit gave %v", err)
	}
}
