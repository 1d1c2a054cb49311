package boot

import (
	"encoding/json"
	"log/slog"
	"runtime/debug"

	"github.com/ancientos/ancient/host/zeus"
)

// auditAtOnce is the most records that are verified before the host is ready. A longer
// log is verified in the background, and only actions from earlier runs wait for that.
const auditAtOnce = 10_000

const bootSubject = "boot"

// run is the value of the records of starts and stops.
type run struct {
	Starts  int    `json:"starts"`
	Running bool   `json:"running,omitempty"`
	Crashed bool   `json:"after_crash,omitempty"`
	Version string `json:"version,omitempty"`
	Core    string `json:"core,omitempty"`
}

// Start checks the log, records the start and resumes interrupted work. A host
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
	var last run
	if value := h.settings.Get(bootSubject); value != nil {
		if err := json.Unmarshal(value, &last); err != nil {
			return err
		}
	}
	h.run = run{Starts: last.Starts + 1, Running: true, Crashed: last.Running, Version: h.about.Load().Version, Core: h.coreHash}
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
	if err := h.recordBoot(zeus.KindStart, summary, h.run); err != nil {
		slog.Error("the start could not be recorded; nothing runs until evidence can be written", "error", err)
	}
	h.started = true
	h.background.Go(h.history.Follow)
	h.background.Go(func() { h.disk.watch(h.ctx) })
	interrupted, err := h.meepo.Recover()
	if h.interrupted.Store(&interrupted); h.log.NoteBreak(err) {
		return nil
	}
	if last.Running { // a crash may have come between a revocation and the voiding of its requests
		h.background.Go(func() {
			if err := h.voidRevoked(); err != nil && h.ctx.Err() == nil {
				slog.Warn("a revoked request could not be voided", "error", err)
			}
		})
	}
	if signErr := h.log.Sign(); signErr != nil {
		slog.Error("the checkpoint could not be written", "error", signErr)
	}
	return err
}

func (h *Host) recordBoot(kind zeus.Kind, summary string, value run) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return h.settings.Put(bootSubject, string(kind), summary, encoded)
}
