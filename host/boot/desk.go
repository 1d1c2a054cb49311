package boot

import (
	"encoding/hex"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// newDesk hands the question path all that it can reach.
func (h *Host) newDesk() *inquiry.Desk {
	return inquiry.New(inquiry.Sources{
		Actions: h.ledger, Registry: h.registry.Snapshot, Oracle: h.core.Report,
		Host: func() oracle.Host { return *h.about.Load() }, Log: h.describeLog,
		Interrupted: func() []string { return *h.interrupted.Load() }, Peers: h.peers, Tokens: h.tokens.List,
	})
}

func (h *Host) peers(caller access.Caller) []oracle.Peer {
	peers := h.roster.Peers(caller)
	for i, peer := range peers {
		if caller.Role != card.Agent || peer.Principal == caller.Principal {
			peers[i].Open = h.ledger.OpenFor(peer.Principal)
		}
	}
	return peers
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
