package kernel

import (
	"time"

	"github.com/ancientos/ancient/host/ledger"
)

// Prune removes the payloads that nothing needs and that are older than before,
// once the whole store has been found intact. With dryRun it only counts them.
func (h *Host) Prune(before time.Time, dryRun bool) (ledger.Pruned, error) {
	if err := h.log.Check(); err != nil {
		return ledger.Pruned{}, err
	}
	if err := h.Audit(); err != nil {
		return ledger.Pruned{}, err
	}
	return h.ledger.Prune(before, dryRun)
}
