package boot

import (
	"encoding/hex"

	"github.com/ancientos/ancient/host/bridge"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/wasm/oracle"
)

// newDesk hands the question path all that it can reach.
func (h *Host) newDesk() *inquiry.Desk {
	b := bridge.New(bridge.Parts{
		Ledger: h.ledger, Registry: h.registry, Tokens: h.tokens, Roster: &h.roster, Evidence: h.describeLog,
		About: func() oracle.Host { return *h.about.Load() }, Interrupted: func() []string { return *h.interrupted.Load() },
	})
	return inquiry.New(inquiry.Sources{History: h.history, Registry: b, Runtime: b, Oracle: h.core.Report})
}

func (h *Host) describeLog() oracle.Log {
	checkpoint := h.log.Checkpoint()
	log := oracle.Log{
		Size: h.log.Size(), Integrity: oracle.Auditing, Signed: checkpoint.N, Root: hex.EncodeToString(checkpoint.Hash[:]),
		Starts: h.run.Starts, Crashed: h.run.Crashed,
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
