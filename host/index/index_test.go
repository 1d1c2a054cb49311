package index_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The pump works only while its folder has a file named after it.
const config = `
[limits]
requests_per_second = 0

[capability.pump_start]
description = "Start a pump"
adapter = "command"
argv = ["test", "-e", "{pump}"]
dir = %q
authority_mode = "require_lich"
params.pump = { type = "string", enum = ["pond", "cellar"] }
`

// household is a host with actions by name.
type household struct {
	*apptest.Host
	t     *testing.T
	me    *apptest.User
	names map[string]string
	pumps string // their folder
}

func newHousehold(t *testing.T) *household {
	t.Parallel()
	h := &household{t: t, names: map[string]string{}, pumps: t.TempDir()}
	h.Host = apptest.Start(t, fmt.Sprintf(config, h.pumps))
	h.me = h.Operator()
	return h
}

func (h *household) request(by *apptest.User, name, capability, params string) *card.Review {
	h.t.Helper()
	reply := by.Submit(kernel.Invocation{Capability: capability, Params: json.RawMessage(params)})
	if reply.Action == nil {
		h.t.Fatalf("%s: %s", name, reply.Text())
	}
	h.names[reply.Action.ID] = name
	return reply.Review
}

func (h *household) do(name, capability, params string) {
	h.t.Helper()
	h.me.ApproveAndRun(h.request(h.me, name, capability, params))
}

func (h *household) find(f history.Filter, cursor string, limit int) history.Page {
	h.t.Helper()
	if f.Owner == "" {
		f.Owner = "operator"
	}
	page, err := h.Admin.History().Find(f, cursor, limit)
	must(h.t, err)
	return page
}

// want checks the matches in both orders, one a page, and their count and tally.
func (h *household) want(f history.Filter, newestFirst ...string) {
	h.t.Helper()
	for _, f.OldestFirst = range []bool{false, true} {
		var got []string
		for cursor, more := "", true; more; more = cursor != "" {
			page := h.find(f, cursor, 1)
			for _, row := range page.Rows {
				got = append(got, h.names[row.ID])
			}
			cursor = page.Cursor
		}
		if f.OldestFirst {
			slices.Reverse(got)
		}
		if total := h.find(f, "", 0).Total; !slices.Equal(got, newestFirst) || total != len(got) {
			h.t.Errorf("%+v\nfinds %q and counts %d, want %q", f, got, total, newestFirst)
			return
		}
	}
	if f.Owner == "" {
		f.Owner = "operator"
	}
	groups, err := h.Admin.History().Tally(f)
	must(h.t, err)
	tallied := 0
	for _, g := range groups {
		tallied += g.Count
	}
	if tallied != len(newestFirst) {
		h.t.Errorf("%+v is tallied as %+v", f, groups)
	}
}

func named(text string) history.Filter { return history.Filter{Names: history.Terms(text)} }
func words(text string) history.Filter { return history.Filter{Words: history.Terms(text)} }

func TestFiltersCombineAndOutlastARestart(t *testing.T) {
	h := newHousehold(t)
	agent := h.Connect(h.NewToken("gardener", card.Agent), "shed")
	h.do("write", "files_write", `{"path":"Café Bills2031.txt","content":"marzipan"}`)
	h.do("move", "files_move", `{"from":"Café Bills2031.txt","to":"paid.txt"}`)
	h.Advance(time.Hour)
	since := h.Now().UnixMicro()
	h.do("pond", "pump_start", `{"pump":"pond"}`)
	h.request(h.me, "read", "files_read", `{"path":"paid.txt"}`)
	h.me.Decide(h.request(h.me, "delete", "files_delete", `{"path":"paid.txt"}`).DeclineBinding)
	waiting := h.request(agent, "cellar", "pump_start", `{"pump":"cellar"}`)

	for range 2 {
		h.want(history.Filter{}, "cellar", "delete", "read", "pond", "move", "write")
		h.want(named("CAFE\u0301 bill"), "move", "write")
		h.want(named("paid.txt"), "delete", "read", "move")
		h.want(named("pond"), "pond")
		h.want(named("marzipan"))
		h.want(words("marzipan"))
		h.want(words("garden cell"), "cellar")
		h.want(words("bills20"), "move", "write")
		h.want(words(waiting.Action), "cellar")
		h.want(history.Filter{ID: waiting.Action}, "cellar")
		h.want(history.Filter{Names: history.Terms("paid"), Changes: true, Standing: card.Succeeded}, "move")
		h.want(history.Filter{Reads: true}, "read")
		h.want(history.Filter{Capabilities: []string{"files_write", "pump_start"}, Requester: "operator"}, "pond", "write")
		h.want(history.Filter{Since: since, Standing: card.WasApproved}, "pond")
		h.want(history.Filter{Until: since}, "move", "write")
		h.want(history.Filter{Decider: "operator", Standing: card.WasDeclined}, "delete")
		h.want(history.Filter{Standing: card.WentWrong}, "pond")
		h.want(history.Filter{Standing: card.Unasked}, "read")
		h.want(history.Filter{Standing: card.Waiting}, "cellar")
		h.want(history.Filter{Scope: history.Scope{Agent: "gardener"}}, "cellar")
		h.want(history.Filter{Scope: history.Scope{Agent: "gardener"}, Requester: "operator"})
		h.want(history.Filter{Scope: history.Scope{Channels: []string{"shed", "attic"}}}, "cellar")
		h.want(history.Filter{Scope: history.Scope{Owner: "neighbour"}})
		row := h.find(named("cafe\u0301 paid"), "", 1).Rows[0]
		if row.Decider != "operator" || row.Device != "operator" || row.Decided < row.Created || row.Decided > row.Updated ||
			!slices.Equal(row.Steps[0].Files, []string{"Café Bills2031.txt", "paid.txt"}) || !row.Steps[0].Done {
			t.Errorf("the move's row is %+v", row)
		}
		h.Restart()
	}
	h.Advance(48 * time.Hour)
	h.want(history.Filter{Standing: card.Waiting})
	h.want(history.Filter{Standing: card.WasExpired}, "cellar")
	if _, err := h.Admin.History().Find(history.Filter{}, "not one", 1); !errors.Is(err, history.ErrCursor) {
		t.Errorf("a bad cursor gave %v", err)
	}
}

func TestAFailureIsMendedOnlyByTheSameAttempt(t *testing.T) {
	h := newHousehold(t)
	h.do("pond fails", "pump_start", `{"pump":"pond"}`)
	h.do("cellar fails", "pump_start", `{"pump":"cellar"}`)
	h.want(history.Filter{Unmended: true}, "cellar fails", "pond fails")
	must(t, os.WriteFile(filepath.Join(h.pumps, "pond"), nil, 0o600))
	h.do("pond works", "pump_start", `{"pump":"pond"}`)
	h.want(history.Filter{Unmended: true}, "cellar fails")
	h.want(history.Filter{Standing: card.WentWrong}, "cellar fails", "pond fails")
}

func TestAnActionIsFoundOnceAsItChanges(t *testing.T) {
	h := newHousehold(t)
	first := h.request(h.me, "first", "files_write", `{"path":"a","content":""}`)
	h.request(h.me, "second", "files_write", `{"path":"b","content":""}`)
	h.want(history.Filter{Standing: card.Waiting}, "second", "first")
	h.me.ApproveAndRun(first)
	h.want(history.Filter{}, "first", "second")
	h.want(history.Filter{Standing: card.Waiting}, "second")
}

func TestTimesAreFoundAfterTheClockWasSetBack(t *testing.T) {
	h := newHousehold(t)
	start := h.Now()
	for i, jump := range []time.Duration{time.Hour, 100 * time.Hour, -99 * time.Hour} {
		h.Advance(jump)
		h.do(fmt.Sprint(i), "files_write", fmt.Sprintf(`{"path":"f%d","content":""}`, i))
	}
	h.want(history.Filter{Since: start.UnixMicro(), Until: start.Add(3 * time.Hour).UnixMicro()}, "2", "0")
	h.want(history.Filter{Since: start.Add(3 * time.Hour).UnixMicro()}, "1")
}

func TestWhatWasPrunedIsToldFromWhatNeverWas(t *testing.T) {
	h := newHousehold(t)
	h.do("write", "files_write", `{"path":"diary.txt","content":""}`)
	if h.want(named("diary"), "write"); h.find(named("diary"), "", 0).PrunedUntil != 0 {
		t.Error("something is said to be pruned")
	}
	_, err := h.Admin.Prune(h.Now(), false)
	must(t, err)
	h.want(named("diary"))
	h.want(words("diary"))
	h.want(history.Filter{Capabilities: []string{"files_write"}, Standing: card.WasApproved, Changes: true}, "write")
	if page := h.find(history.Filter{}, "", 1); !page.Rows[0].Pruned || page.PrunedUntil != page.Rows[0].Updated {
		t.Errorf("after the prune the page is %+v", page)
	}
}

func TestATamperedStoreGivesNoAnswer(t *testing.T) {
	for _, edit := range []string{"UPDATE actions SET requester = 'someone'", "DELETE FROM actions"} {
		t.Run(edit, func(t *testing.T) {
			h := newHousehold(t)
			h.do("write", "files_write", `{"path":"a","content":""}`)
			h.Stop()
			db, err := sql.Open("sqlite", h.Home.Database())
			must(t, err)
			_, err = db.Exec(edit)
			must(t, errors.Join(err, db.Close()))
			h.Start()
			if page, err := h.Admin.History().Find(history.Filter{Scope: history.Scope{Owner: "operator"}}, "", 0); err == nil {
				t.Errorf("it answered %+v", page)
			}
		})
	}
}
