package zeus_test

import (
	"errors"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/zeus"
)

func TestAPanicAfterACommitLosesNothing(t *testing.T) {
	h := apptest.Start(t, "")
	log, _ := h.Admin.Evidence()
	notice := func(committed func(*zeus.Record)) *zeus.Entry {
		return &zeus.Entry{Record: zeus.Record{Kind: zeus.KindNotice, Prev: zeus.None, Payload: []byte("{}")}, Committed: committed}
	}
	announced := 0
	count := func(*zeus.Record) { announced++ }
	err := errors.Join(log.Append(notice(func(*zeus.Record) { panic("in a callback") }), notice(count)), log.Append(notice(count)), h.Admin.Audit())
	if err != nil || announced != 2 {
		t.Errorf("%d of the other 2 records were announced (%v)", announced, err)
	}
}
