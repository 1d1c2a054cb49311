package kernel_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// query asks a typed query, written as words: "history who files_delete target=a.txt today".
func query(t testing.TB, user *apptest.User, words string) apptest.Reply {
	t.Helper()
	fields := strings.Fields(words)
	q := card.Query{Act: card.Ask, Domain: card.Domain(fields[0]), Want: card.Want(fields[1])}
	var observations []string
	for _, field := range fields[2:] {
		key, value, _ := strings.Cut(field, "=")
		switch key {
		case "target":
			q.Target = strings.ReplaceAll(value, "+", " ")
		case "verb":
			q.Verb = value
		case "by":
			q.Requester = value
		case "decider":
			q.Decider = value
		case "is":
			q.Standing = card.Standing(value)
		case "changes":
			q.Changes = true
		case "latest":
			q.Latest = 1
		case "first":
			q.Earliest = 1
		case "today":
			q.Period = card.Period{Unit: "day"}
		case "yesterday":
			q.Period = card.Period{Unit: "day", Ago: 1}
		case "period":
			if err := json.Unmarshal([]byte(value), &q.Period); err != nil {
				t.Fatal(err)
			}
		case "read":
			observations = append(observations, value)
		case field:
			q.Capabilities = append(q.Capabilities, field)
		default:
			q.Values = append(q.Values, card.Param{Name: key, Value: value})
		}
	}
	reply, err := user.Session.Query(t.Context(), q, observations...)
	if err != nil {
		t.Fatal(err)
	}
	return apptest.Pick(reply)
}

func wantAnswers(t *testing.T, user *apptest.User, table [][2]string) {
	t.Helper()
	for _, row := range table {
		wantAnswer(t, row[0], query(t, user, row[0]), row[1])
	}
}

func TestAHouseholdIsAnswered(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	records := h.Kernel.Stats().Records

	t.Run("history", func(t *testing.T) {
		wantAnswers(t, h.operator, [][2]string{
			{"history who files_delete target=lease.pdf", `^wren deleted lease.pdf yesterday at 09:0\d. You approved it from phone. ! entry`},
			{"history who files_delete target=LEASE.PDF", `^wren deleted lease.pdf`},
			{"history why files_delete target=lease", `^The reason given for the request was "The tenancy is over."`},
			{"history why target=will.txt is=declined", `you declined it: "the solicitor needs it." .*"It looks unused."`},
			{"history approver target=lease.pdf", `^You approved it from phone.`},
			{"history approver boiler_set", `^Nobody approved it.*otto set the boiler's temperature to 55`},
			{"history why container_update name=gitea is=failed", `^wren tried to update the gitea container today at 12:0\d, and it failed: .*no space left.*security fix`},
			{"history when container_update name=miniflux latest", `^You updated the miniflux container today`},
			{"history when container_update name=miniflux first", `^You updated the miniflux container on \w+day`},
			{"history when container_update name=miniflux", `today at .* The same happened on \w+day`},
			{"history count container_update name=miniflux", `^2 requests to update the miniflux container succeeded`},
			{"history count container_update", `^4 requests .*: 2 succeeded, 1 failed and 1 is waiting`},
			{"history count files_write by=wren today", `^40 requests by wren`},
			{"history most", `^Most were requested by wren \(45\)`},
			{"history duration mirror_sync", `^It took `},
			{"history undo target=lease.pdf", `^It can be undone: "ancient undo act_`},
			{"history list is=failed", `gitea.*connection reset. It has succeeded since ! entry|lawn`},
			{"history list is=declined decider=@me", `will.txt ! entry`},
			{"history count is=approved target=phone yesterday", `^4 requests were approved from phone yesterday`},
			{"history list is=expired", `orchard sprinkler on .* expired`},
			{"history list is=waiting", `vaultwarden.* has not run`},
			{"history list is=automatic", `boiler.*seeds.csv`},
			{"history list today", `^46 requests were made today. .*gitea.*vaultwarden.*entry40.txt.* and 35 more.*boiler.*miniflux.*lawn.*seeds.csv ! lease`},
			{"history list by=otto yesterday", `garden.jpg.*mirror.*will.txt ! entry|lease`},
			{"history list changes yesterday", `lease.pdf.* 1 was declined and 1 expired ! entry|will.txt`},
			{`history list changes period={"unit":"day","ago":1,"bound":"before"}`, `IMG_0042 ! lease|entry`},
			{"history list name=gitea name=miniflux", `gitea.*miniflux.*2 times ! entry`},
			{"history list target=security", `gitea ! entry`},
		})
	})
	t.Run("a file is followed through its moves", func(t *testing.T) {
		wantAnswers(t, h.operator, [][2]string{
			{"history fate target=IMG_0042.jpg", `^wren moved IMG_0042.jpg to garden.jpg .* otto deleted garden.jpg`},
			{"rules description target=IMG_0042.jpg", `^wren moved IMG_0042.jpg`},
			{"state reading target=garden.jpg", `otto deleted garden.jpg ! process`},
			{"history who files_delete target=IMG_0042.jpg", `^otto deleted garden.jpg`},
		})
	})
	t.Run("yes is said only of what took place", func(t *testing.T) {
		wantAnswers(t, h.operator, [][2]string{
			{"history whether files_delete target=lease.pdf", `^Yes. wren deleted`},
			{"history whether files_delete target=will.txt", `^No. .*declined`},
			{"history whether container_update name=gitea is=succeeded", `^No. .*failed`},
			{"history whether container_update name=vaultwarden", `^No, not yet.`},
			{"history whether container_update is=succeeded", `^Not all of it. .*gitea`},
			{"history whether container_update name=miniflux name=vaultwarden", `^Not all of it: nothing was done for vaultwarden`},
			{"history whether sprinkler_set zone=orchard is=failed today", `^No request .* was made today`},
			{"history whether sprinkler_set zone=orchard state=off", `^No request .*orchard sprinkler off.* nearest .*expired`},
			{"history whether boiler_set target=60", `^Nothing on record mentions 60.* nearest .*55`},
			{"history whether container_update name=miniflux target=beta", `^You updated the miniflux`},
			{"history whether container_update target=security", `^No. .*gitea`},
			{"history why container_update name=vaultwarden is=failed", `^otto asked .* has not run`},
			{"history whether mirror_sync is=succeeded", `^Yes. `},
			{"history whether container_update name=miniflux is=failed", `^No request .* failed. .*you updated the miniflux`},
			{"history whether container_update name=miniflux by=wren", `^No request by wren .*you updated the miniflux`},
			{"history whether is=failed yesterday", `^No request failed yesterday. The latest at any time was today ! gitea`},
		})
	})
	t.Run("what matches nothing is unknown by name", func(t *testing.T) {
		wantAnswers(t, h.operator, [][2]string{
			{"history who files_delete target=passport.pdf", `^Nothing on record mentions passport.pdf ! lease`},
			{"history who files_delete target=lease-old.pdf", `^Nothing on record mentions lease-old.pdf.* nearest .*lease.pdf`},
			{"history when container_update target=immich", `^Nothing on record mentions immich ! miniflux`},
			{"history when target=tokens", `the log has this: .*otto`},
			{"history list by=mallory", `^Nobody called mallory`},
			{"history list by=gitea", `gitea container`},
			{"history whether verb=print", `^No capability here matches "print" ! entry`},
			{"history when files_write target=seeds.csv", `^No request to .*seeds.csv.* wren read seeds.csv`},
		})
	})
	t.Run("rules", func(t *testing.T) {
		wantAnswers(t, h.operator, [][2]string{
			{"rules gate files_delete", `^files_delete .* needs approval`},
			{"rules gate boiler_set", `^boiler_set .* runs at once without asking`},
			{"rules gate", `container_update.* need approval`},
			{"rules ungated", `^boiler_set .* without approval, and can change things.*files_read`},
			{"rules values boiler_set", `from 40 to 65`},
			{"rules ability container_update target=immich", `^"immich" is not a value .*gitea, miniflux and vaultwarden`},
			{"rules ability boiler_set target=90", `^"90" is not a value .*from 40 to 65`},
			{"rules ability verb=print target=labels", `^No capability here matches "print labels"`},
			{"rules ability mirror_sync", `^Ancient can sync the offsite mirror with mirror_sync, which needs approval`},
			{"rules ability name=gitea verb=reboot", `^No capability here matches "reboot gitea"`},
			{"rules ability by=wren files_read", `^wren can request files_read`},
			{"rules ability by=wren", `^wren is an agent`},
			{"rules ability by=display files_read", `^No. display is an observer`},
			{"rules decider by=otto", `^No. otto is an agent`},
			{"rules decider", `^Only an operator can approve: you`},
			{"rules access", `display \(observer\), operator \(operator\), otto \(agent\) and wren`},
			{"rules availability target=chen", `^chen_acquire is unavailable because it is not set up`},
			{"rules description mirror_sync", `Sync the offsite mirror`},
			{"rules expiry sprinkler_set", `waits 10 minutes`},
			{"rules version", `^This is Ancient`},
		})
	})
	t.Run("state and health", func(t *testing.T) {
		wantAnswers(t, h.operator, [][2]string{
			{"state reading read=tank", `^How full the rainwater tank is: level=73%`},
			{"state reading read=mailqueues target=deferred", `^The mail queues: deferred 41.$`},
			{"state reading name=gitea", `^gitea is not running on this machine.*no space left`},
			{"state reading name=gitea name=miniflux", `^gitea is not running.* miniflux is not running`},
			{"state reading by=wren", `^wren is an agent.* Connected now`},
			{"state reading target=kernel.test", `^kernel.test is running on this machine`},
			{"state reading sprinkler_set zone=lawn state=on", `^I cannot tell the state of the lawn sprinkler.*turned the lawn sprinkler off`},
			{"state reading target=doorbell", `^doorbell is not running as a process.* cannot tell more`},
			{"health whether", `^1 thing needs attention. .*gitea.*vaultwarden.*waits to be run ! All is well`},
			{"health whether is=waiting", `^1 action is approved but not yet run.*vaultwarden`},
		})
		wantText(t, query(t, h.operator, "state reading target=doorbell"), "[observation.doorbell]")
		wantAnswer(t, "the queue", h.operator.Ask("What are my pending approvals?"), `1 approved action has not been run`)
		for _, report := range []string{"What is the current operational posture?", "What workflows are blocked?", "Show operational topology"} {
			wantAnswer(t, report, h.operator.Ask(report), `gitea ! All is well|Nothing is blocked|are ready\.`)
		}
	})
	t.Run("an agent learns only of its own work", func(t *testing.T) {
		wantAnswers(t, h.otto, [][2]string{
			{"history list", `of yours ! wren|lease|gitea|phone`},
			{"history who target=lease.pdf", `^None of your requests mentions ! wren`},
			{"history list by=wren", `^An agent is told only of its own ! lease|entry`},
			{"history why target=will.txt", `operator declined it: "the solicitor`},
			{"rules access", `Only an operator ! wren|display|phone`},
			{"state reading name=gitea", `^I cannot tell ! wren|no space`},
			{"state reading read=tank", `has not opened it ! 73`},
			{"health whether", `your own recent actions ! gitea`},
		})
	})
	t.Run("an observer learns no names", func(t *testing.T) {
		const names = ` ! wren|otto|gitea|lease|vaultwarden|no space|solicitor|phone`
		wantAnswers(t, h.observer, [][2]string{
			{"history count is=failed", `^2 requests failed` + names},
			{"history list yesterday", `^6 requests` + names},
			{"history most", `files_write` + names},
			{"history why is=declined", `declined` + names},
			{"health whether", `^1 thing needs attention` + names},
			{"history whether target=lease.pdf", `^An observer is told counts and states ! wren`},
		})
	})
	t.Run("listing", func(t *testing.T) { testListing(t, h) })
	if now := h.Kernel.Stats().Records; now > records+1 { // the lapsed review may be recorded
		t.Errorf("questions took the log from %d records to %d", records, now)
	}
}

func testListing(t *testing.T, h *household) {
	list := func(filter card.HistoryFilter, cursor string) *card.HistoryPage {
		reply, err := h.operator.Session.History(t.Context(), filter, cursor)
		must(t, err)
		return card.Find[*card.HistoryPage](reply.Cards)
	}
	for filter, want := range map[card.HistoryFilter]int{
		{}: 55, {Since: "today"}: 46, {Since: " Yesterday", Until: "yesterday"}: 6, {Since: "3h"}: 46, {Until: "2 days ago"}: 3,
		{Text: "solic"}: 1, {Target: "gitea"}: 1, {Capability: "files_*", Changes: true, Requester: "Otto"}: 2,
		{Outcome: "completed", Requester: "me"}: 4,
	} {
		if got := list(filter, "").Total; got != want {
			t.Errorf("%+v matches %d actions, want %d", filter, got, want)
		}
	}
	first := list(card.HistoryFilter{}, "")
	if rest := list(card.HistoryFilter{}, first.Cursor); len(first.Rows) != 50 || len(rest.Rows) != 5 || rest.Cursor != "" {
		t.Errorf("the pages have %d and %d rows", len(first.Rows), len(rest.Rows))
	}
	if row := list(card.HistoryFilter{Outcome: "declined"}, "").Rows[0]; row.Device != "phone" || row.Reason != "the solicitor needs it" || row.Requester != "otto" {
		t.Errorf("the declined row is %+v", row)
	}
	for _, bad := range []card.HistoryFilter{{Since: "whenever"}, {Outcome: "fine"}, {Limit: 201}} {
		_, err := h.operator.Session.History(t.Context(), bad, "")
		wantError(t, err, kernel.CodeMalformed)
	}
	_, err := h.observer.Session.History(t.Context(), card.HistoryFilter{Text: "lease"}, "")
	wantError(t, err, kernel.CodeForbidden)
}

func TestPlansUndoAndPruningAreAnswered(t *testing.T) {
	r := gated(t, `
[workflow.tidy]
description = "Tidy the desk"
steps = [{ capability = "files_delete", params = { path = "memo.txt" } }, { capability = "broken" }, { capability = "files_delete", params = { path = "keep.txt" } }]

[capability.broken]
description = "Empty the tray"
adapter = "command"
argv = ["go", "no-such-verb"]
authority_mode = "require_lich"

[observation.valve]
description = "A valve's position"
adapter = "command"
argv = ["echo", "{bed} is shut"]
params.bed = { enum = ["roses", "beans"] }`)
	for _, name := range []string{"memo.txt", "keep.txt", "a.log", "b.log", "c.log", "d.log", "e.log"} {
		r.write(name, name)
	}
	wantAnswers(t, r.User, [][2]string{{"history list", `^No request was made`}})
	r.ApproveAndRun(r.Invoke("tidy", `{}`).Review)
	logs := r.ApproveAndRun(r.Invoke("files_delete", `{"path":".","matching":"*.log"}`).Review)
	wantAnswers(t, r.User, [][2]string{
		{"history whether files_delete target=memo.txt", `^Yes. You deleted memo.txt .* a later step failed`},
		{"history whether files_delete target=keep.txt", `^No. `},
		{"history whether tidy is=succeeded", `^In part. You tried to tidy the desk.* Some of its steps were done`},
		{"history who files_delete target=e.log", `^You deleted e.log \(in a plan of 5 steps\)`},
		{"history count files_delete is=succeeded", `5 steps in all`},
		{"state reading bed=beans", `^A valve's position \(beans\): beans is shut.$`},
		{"state reading read=valve", `roses is shut.*beans is shut`},
		{"state reading read=valve target=tulips", `^tulips is not running as a process ! shut`},
	})
	undo, err := r.Session.Undo(t.Context(), logs.Action.ID)
	must(t, err)
	r.ApproveAndRun(apptest.Pick(undo).Review)
	wantAnswers(t, r.User, [][2]string{{"history fate target=e.log", `deleted e.log .* since been undone. You brought back e.log`}})

	r.Advance(48 * time.Hour)
	_, err = r.Admin.Prune(r.Now().Add(-time.Hour), false)
	must(t, err)
	wantAnswers(t, r.User, [][2]string{
		{"history who files_delete target=memo.txt", `were pruned`},
		{"history who files_delete target=memo.txt today", `^Nothing on record ! pruned`},
		{"history count is=failed", `^1 request failed`},
	})
}

func BenchmarkAnswers(b *testing.B) {
	h := newHousehold(b)
	for name, words := range map[string]string{
		"who": "history who files_delete target=lease.pdf", "failed": "history list is=failed", "list": "history list",
		"count": "history count files_write", "rules": "rules gate files_delete",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			// A period that differs each time keeps the sandbox from reusing an answer.
			for hours := 100; b.Loop(); hours++ {
				query(b, h.operator, fmt.Sprintf(`%s period={"unit":"hour","last":%d}`, words, hours))
			}
		})
	}
}
