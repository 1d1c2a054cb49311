package kernel

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"runtime/debug"

	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/oracle"
)

// auditAtOnce is the size up to which the log is read whole before the host is
// ready. A longer one is read meanwhile, and only the actions in it have to wait.
const auditAtOnce = 10_000

const bootSubject = "boot"

// boot is the value of the records of starts and stops.
type boot struct {
	Starts  int    `json:"starts"`
	Running bool   `json:"running,omitempty"`
	Crashed bool   `json:"after_crash,omitempty"`
	Version string `json:"version,omitempty"`
	Core    string `json:"core,omitempty"`
}

// Audit checks the whole store now, and stops the log if it finds a break.
func (h *Host) Audit() error {
	_, err := ledger.Audit(h.ctx, h.db.DB, h.log.Checkpoint().Tree, h.log.Tree())
	if errors.Is(err, store.ErrUnavailable) && h.ctx.Err() == nil {
		err = zeus.Breakf("it cannot be read whole (%v)", err)
	}
	h.log.NoteBreak(err)
	return err
}

// Start checks the log, records the start and takes up interrupted work. A host
// whose evidence is broken or cannot be written starts all the same, to say so.
func (h *Host) Start() error {
	audit := func() {
		if err := h.Audit(); err == nil || h.log.Broken() != nil {
			close(h.audited)
		}
	}
	if h.log.Size() <= auditAtOnce {
		audit()
	} else {
		defer h.background.Go(func() {
			audit()
			debug.FreeOSMemory()
		})
	}
	var last boot
	if value := h.settings.Get(bootSubject); value != nil {
		if err := json.Unmarshal(value, &last); err != nil {
			return err
		}
	}
	h.boot = boot{Starts: last.Starts + 1, Running: true, Crashed: last.Running, Version: h.about.Load().Version, Core: h.coreHash}
	if h.log.Broken() != nil {
		return nil
	}
	if err := h.EnsureOperator(); err != nil {
		return err
	}
	summary := "Ancient started"
	if last.Running {
		summary += ", after a run that did not shut down"
	}
	if err := h.recordBoot(zeus.KindStart, summary, h.boot); err != nil {
		slog.Error("the start could not be recorded; nothing runs until evidence can be written", "error", err)
	}
	h.started = true
	interrupted, err := h.meepo.Recover()
	if h.interrupted.Store(&interrupted); h.log.NoteBreak(err) {
		return nil
	}
	if last.Running { // a crash may have come between a revocation and the voiding of its requests
		h.background.Go(func() {
			if err := h.settleAll(); err != nil && h.ctx.Err() == nil {
				slog.Warn("a revoked request could not be voided", "error", err)
			}
		})
	}
	if signErr := h.log.Sign(); signErr != nil {
		slog.Error("the checkpoint could not be written", "error", signErr)
	}
	return err
}

func (h *Host) recordBoot(kind zeus.Kind, summary string, value boot) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return h.settings.Put(bootSubject, string(kind), summary, encoded)
}

func (h *Host) describeLog() oracle.Log {
	checkpoint := h.log.Checkpoint()
	log := oracle.Log{
		Size: h.log.Size(), Integrity: oracle.Auditing, Signed: checkpoint.N, Root: hex.EncodeToString(checkpoint.Hash[:]),
		Starts: h.boot.Starts, Crashed: h.boot.Crashed,
	}
	select {
	case <-h.audited:
		log.Integrity = oracle.Intact
	default:
	}
	if broken := h.log.Broken(); broken != nil {
		log.Integrity, log.Problem = oracle.Broken, broken.Problem
	} else if err := h.log.WriteFailure(); err != nil {
		log.Integrity, log.Problem = oracle.Unwritable, err.Error()
	}
	recent := h.settings.Recent()
	log.Changes = make([]oracle.Change, len(recent))
	for i, change := range recent {
		log.Changes[i] = oracle.Change{At: change.At / 1e6, Summary: change.Summary}
	}
	return log
}
