package boot

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// ErrStoreLost means that the home has had a store, which is now gone or empty.
var ErrStoreLost = errors.New("the store is missing or empty, but the home has had one")

func (h *Host) openStore() (err error) {
	dir, now := h.options.Home, h.options.Now
	if info, err := os.Stat(dir.Database()); err != nil || info.Size() == 0 {
		// Starting afresh would make a lost queue look like an empty one.
		if _, err := os.Stat(dir.Checkpoint()); err == nil {
			return fmt.Errorf("%w: put %s back, restore a backup, or go on without its history with `ancient evidence accept`",
				ErrStoreLost, dir.Database())
		}
		if err := store.Create(dir.Database()); err != nil {
			return err
		}
	}
	if h.db, err = store.Open(dir.Database()); err != nil {
		return err
	}
	if h.log, err = zeus.Open(dir, h.db, now); err != nil {
		return err
	}
	h.log.Reaudit = func(tree tlog.Tree) error {
		found, err := ledger.Audit(h.ctx, h.db.DB, tree)
		if err == nil && found != tree {
			return zeus.Breakf("another program appended to it")
		}
		return err
	}
	if h.settings, err = h.log.Settings(); err != nil {
		return err
	}
	if h.tokens, err = access.Open(h.settings, now); err != nil {
		return err
	}
	h.ledger, err = ledger.Open(h.db, h.log, now)
	return err
}

// History returns the search of past actions.
func (h *Host) History() history.Reader { return h.history }
