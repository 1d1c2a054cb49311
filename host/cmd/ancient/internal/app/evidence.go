package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/control"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/repair"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// The operations on the evidence, and the look at a server, which probes its providers if asked.
const (
	PruneEvidence control.Op[PruneRequest, ledger.Pruned]        = "evidence.prune"
	AcceptBreak   control.Op[repair.Acceptance, evidence.Repair] = "evidence.accept"
	RestoreBackup control.Op[RestoreRequest, repair.Restored]    = "restore"
	Inspect       control.Op[bool, Condition]                    = "inspect"
)

// PruneRequest asks for the payloads from before a time to be removed.
type PruneRequest struct {
	Before time.Time
	DryRun bool
}

// RestoreRequest names a backup. Replace lets it take the place of another home's history.
type RestoreRequest struct {
	File    string
	Replace bool
}

// Condition is what a server knows and the home's files may not show.
type Condition struct {
	About oracle.Host
	// Break is the one that it found; StoreProblem, why it cannot use the store.
	Break, StoreProblem string
	Readiness
}

// Readiness is the state of all that is registered.
type Readiness struct {
	Providers    []oracle.Provider
	Capabilities []card.Capability
	Plugins      []card.Plugin
}

// Probe waits for every provider's answer, which a report does not.
func Probe(ctx context.Context, registry *rubick.Snapshot) Readiness {
	const unanswered = "it has not answered yet"
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second)
	defer cancel()
	health := registry.Health()
	for ctx.Err() == nil && slices.ContainsFunc(health.Providers, func(p oracle.Provider) bool { return p.Problem == unanswered }) {
		time.Sleep(100 * time.Millisecond)
		health = registry.Health()
	}
	return Readiness{health.Providers, health.Capabilities, registry.Plugins}
}

// handleEvidence serves the operations that need the store open.
func (a *App) handleEvidence(mux *http.ServeMux) {
	PruneEvidence.Handle(mux, func(_ context.Context, request PruneRequest) (ledger.Pruned, error) {
		return a.Host.Prune(request.Before, request.DryRun)
	})
	Inspect.Handle(mux, func(ctx context.Context, probe bool) (c Condition, _ error) {
		a.reloading.Lock()
		c.About = a.about
		a.reloading.Unlock()
		log, db := a.Host.Evidence()
		if broken := log.Broken(); broken != nil {
			c.Break = broken.Problem
		}
		if err := cmp.Or(db.Check(), log.WriteFailure()); err != nil {
			c.StoreProblem = err.Error()
		}
		if probe {
			c.Readiness = Probe(ctx, a.Host.Registry().Snapshot())
		}
		return c, nil
	})
}

// repairs are the operations that replace the store, and so work on one that cannot be opened.
type repairs struct {
	home home.Home
	// served is nil when no server has the home. maintain runs work with the store closed.
	served   *App
	maintain func(work func() error) error
}

func (r repairs) handle(mux *http.ServeMux) {
	AcceptBreak.Handle(mux, r.accept)
	RestoreBackup.Handle(mux, r.restore)
}

func (r repairs) witness() *repair.Witness {
	if r.served == nil {
		return nil
	}
	log, _ := r.served.Host.Evidence()
	witness := &repair.Witness{Tree: log.Tree()}
	if broken := log.Broken(); broken != nil {
		witness.Problem = broken.Problem
	}
	return witness
}

func (r repairs) accept(ctx context.Context, request repair.Acceptance) (result evidence.Repair, err error) {
	r.sign()
	request.Witness = r.witness()
	problem, err := request.Problem(ctx, r.home)
	if err != nil {
		return result, err
	}
	if request.DryRun {
		return request.Accept(ctx, r.home, problem, time.Now())
	}
	err = r.maintain(func() (err error) {
		request.Witness = r.witness() // closing may have added records
		result, err = request.Accept(ctx, r.home, problem, time.Now())
		return err
	})
	return result, err
}

// sign brings the checkpoint up to date, so that the loss of the very last records shows too.
func (r repairs) sign() {
	if r.served != nil {
		log, _ := r.served.Host.Evidence()
		_ = log.Sign() // the one before will do
	}
}

func (r repairs) restore(ctx context.Context, request RestoreRequest) (restored repair.Restored, err error) {
	backup, err := repair.Unpack(ctx, r.home, request.File)
	if err != nil {
		return restored, err
	}
	defer backup.Close()
	if !backup.Own && r.served != nil {
		return restored, errors.New("the backup is of another home, with its own configuration and keys: stop the server first")
	}
	if backup.InUse && !request.Replace {
		return restored, fmt.Errorf("the backup is of another home, and %s has actions of its own: name another with --home, or add --replace", r.home.Dir)
	}
	err = r.maintain(func() (err error) {
		restored, err = backup.Restore(ctx, time.Now())
		return err
	})
	return restored, err
}
