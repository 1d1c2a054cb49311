package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/page"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
)

type status string

const (
	fine    status = "ok"
	warning status = "warn"
	fault   status = "fail"
)

// finding is the result of one check. Each that is not fine has a remedy.
type finding struct {
	Check  string `json:"check"`
	Status status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// doctor examines one home, and changes nothing.
type doctor struct {
	home home.Home
	// server and setup are nil when there is none, or it is broken.
	server       *app.Condition
	setup        *app.Setup
	capabilities []card.Capability
	findings     []finding
}

func (d *doctor) ok(check, format string, args ...any) {
	d.findings = append(d.findings, finding{Check: check, Status: fine, Detail: fmt.Sprintf(format, args...)})
}

func (d *doctor) found(level status, check, detail, remedy string) {
	d.findings = append(d.findings, finding{check, level, detail, remedy})
}

func doctorCommand(find page.Finder) *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the home, the providers and the exposure; exit 1 if there is a fault", Args: cobra.NoArgs,
	}
	return page.On(find, cmd, func(h home.Home, _ []string, p *page.Page) error {
		d := &doctor{home: h}
		d.examine(p.Context())
		counts := map[status]int{}
		for _, f := range d.findings {
			counts[f.Status]++
			if p.Say("%-4s  %-13s  %s", f.Status, f.Check, f.Detail); f.Remedy != "" {
				p.Say("%21s%s", "", f.Remedy)
			}
		}
		p.Say("%s, %s.", page.Count(counts[fault], "fault"), page.Count(counts[warning], "warning"))
		p.Value, p.Failed = d.findings, counts[fault] > 0
		return nil
	})
}

func (d *doctor) examine(ctx context.Context) {
	if !d.checkHome() {
		return
	}
	d.checkPermissions()
	d.checkDisk()
	d.checkServer(ctx)
	d.checkConfiguration()
	d.checkEvidence(ctx)
	d.checkReadiness(ctx)
	d.checkExposure()
}

func (d *doctor) checkServer(ctx context.Context) {
	contact, err := d.home.Server()
	if errors.Is(err, home.ErrNotRunning) {
		d.found(warning, "server", "none is running, so plugins, MCP servers, Discord and push were not checked", "Start it with `ancient serve`.")
		return
	}
	var server app.Condition
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, serverTimeout)
		defer cancel()
		server, err = app.Inspect.Call(ctx, d.home, true)
	}
	if err != nil {
		d.found(fault, "server", "it has the home, but does not answer: "+err.Error(), "Read its log, and restart it.")
		return
	}
	if d.server = &server; server.About.Version != app.Version() {
		d.found(warning, "server", fmt.Sprintf("it is version %s, and this program is %s", server.About.Version, app.Version()), "Restart it.")
		return
	}
	d.ok("server", "version %s, at %s", server.About.Version, contact.URL)
}

func (d *doctor) checkConfiguration() {
	setup, err := app.ReadSetup(d.home)
	remedy := "Correct it in " + d.home.Config() + "."
	if err == nil {
		d.setup = setup
		_, err = setup.Certificate()
	}
	switch {
	case err != nil && d.server != nil:
		d.found(fault, "configuration", err.Error(), remedy+" Until then the server keeps the last good one, and could not start again.")
	case err != nil:
		d.found(fault, "configuration", err.Error(), remedy)
	case d.server != nil && d.server.About.ConfigProblem != "":
		d.found(fault, "configuration", "the server refused it: "+d.server.About.ConfigProblem, remedy)
	default:
		d.ok("configuration", "%s is valid", d.home.Config())
	}
}

func (d *doctor) checkReadiness(ctx context.Context) {
	var ready app.Readiness
	switch {
	case d.server != nil:
		ready = d.server.Readiness
	case d.setup != nil:
		ready = app.Probe(ctx, d.setup.Snapshot())
	default:
		return
	}
	for _, provider := range ready.Providers {
		if provider.Problem == "" {
			d.ok("provider", "%s: %s", provider.Name, cmp.Or(provider.Detail, "ready"))
		} else {
			d.found(fault, "provider", provider.Name+": "+provider.Problem, providerRemedy(provider.Name, provider.Adapter))
		}
	}
	d.capabilities = ready.Capabilities
	usable := 0
	for _, c := range ready.Capabilities {
		if c.Missing == "" {
			usable++
		} else if c.Adapter != "" || d.server != nil && c.Mode != "" { // the rest have no adapter, or their plugin or server has not loaded
			d.found(warning, "capability", c.Name+": "+c.Missing, c.Remediation)
		}
	}
	d.ok("capabilities", "%d can be requested", usable)
}

func providerRemedy(name, adapter string) string {
	switch adapter {
	case "plugin":
		return "`ancient plugin list` says what it needs."
	case "llm":
		return "Check that the server runs and has the model (for Ollama, `ollama pull NAME`), and base_url, model and api_key under [llm]."
	case "capability_registry":
		return "Rename one of the two, in ancient.toml or in the plugin."
	}
	return "Check that " + name + " is there and running, and its address, path or secret in ancient.toml."
}
