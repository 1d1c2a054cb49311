package boot

import (
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/sandbox"
)

func (h *Host) openCore() (err error) {
	if h.options.Offline {
		return nil
	}
	if h.coreHash, err = h.options.Home.KeepModule(sandbox.Module); err != nil {
		return err
	}
	h.core, err = sandbox.Open(h.ctx, h.options.Cache)
	return err
}

func (h *Host) setVocabulary(s *rubick.Snapshot) {
	if h.core != nil {
		h.core.SetVocabulary(s.Vocabulary)
	}
}
