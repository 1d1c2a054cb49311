package boot

import (
	"errors"
	"time"

	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// Audit checks the whole store now, and stops the log if it finds a break.
func (h *Host) Audit() error {
	_, err := ledger.Audit(h.ctx, h.db.DB, h.log.Checkpoint().Tree, h.log.Tree())
	if errors.Is(err, store.ErrUnavailable) && h.ctx.Err() == nil {
		err = zeus.Breakf("it cannot be read whole (%v)", err)
	}
	h.log.NoteBreak(err)
	return err
}

// Prune removes the payloads that nothing needs and that are older than before,
// once the whole store has been found intact. With dryRun it only counts them.
func (h *Host) Prune(before time.Time, dryRun bool) (pruned ledger.Pruned, err error) {
	if err := h.log.Check(); err != nil {
		return ledger.Pruned{}, err
	}
	if err := h.Audit(); err != nil {
		return ledger.Pruned{}, err
	}
	if dryRun {
		return h.ledger.Prune(before, true, 0)
	}
	defer h.history.Forget()
	err = h.disk.withReserve(func() (err error) {
		room, _ := h.options.Home.Room() // if that is unknown, the batches are the smallest
		pruned, err = h.ledger.Prune(before, false, room.Free)
		return err
	})
	return pruned, err
}
