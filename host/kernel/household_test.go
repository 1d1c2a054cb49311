package kernel_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

const householdConfig = `
[limits]
requests_per_second = 0

[capability.container_update]
description = "Update a container"
adapter = "command"
argv = ["sh", "-c", 'test "$1" != gitea || { echo "no space left in the image store" >&2; exit 1; }', "sh", "{name}"]
authority_mode = "require_lich"
params.name = { type = "string", enum = ["gitea", "miniflux", "vaultwarden"] }

[capability.mirror_sync]
description = "Sync the offsite mirror"
adapter = "command"
argv = ["sh", "-c", 'test -e "$0" || { touch "$0"; echo "connection reset" >&2; exit 1; }', "MARKER"]
authority_mode = "require_lich"

[capability.sprinkler_set]
description = "Turn a sprinkler on or off"
adapter = "command"
argv = ["true", "{zone}", "{state}"]
authority_mode = "require_lich"
expires_after = "10m"
params.zone = { type = "string", enum = ["lawn", "orchard"] }
params.state = { type = "string", enum = ["on", "off"] }

[capability.boiler_set]
description = "Set the boiler's temperature"
adapter = "command"
argv = ["true", "{celsius}"]
authority_mode = "auto_execute"
params.celsius = { type = "integer", minimum = 40, maximum = 65 }

[observation.tank]
description = "How full the rainwater tank is"
terms = ["tank", "rainwater"]
adapter = "command"
argv = ["echo", "level=73%"]

[observation.mailqueues]
description = "The mail queues"
terms = ["mail queue"]
adapter = "command"
argv = ["printf", 'incoming 0\ndeferred 41\n']
`

// household is a host with three days of history. It is noon on the third, in UTC.
type household struct {
	*apptest.Host
	t testing.TB
	// The operator's phone makes the decisions.
	operator, phone, wren, otto, observer *apptest.User
}

func newHousehold(t testing.TB) *household {
	if runtime.GOOS == "windows" {
		t.Skip("the household's commands need a POSIX shell")
	}
	h := &household{t: t, Host: apptest.Start(t, strings.Replace(householdConfig, "MARKER", filepath.Join(t.TempDir(), "tried"), 1))}
	h.Advance(h.Now().UTC().Truncate(24 * time.Hour).Add(33 * time.Hour).Sub(h.Now()))
	phone, err := h.Admin.IssueToken(access.Request{Name: "phone", For: "operator"})
	if err != nil {
		t.Fatal(err)
	}
	h.operator, h.phone = h.connect(h.Token), h.connect(phone)
	h.wren, h.otto = h.connect(h.NewToken("wren", card.Agent)), h.connect(h.NewToken("otto", card.Agent))
	h.observer = h.connect(h.NewToken("display", card.Observer))
	for _, name := range []string{"lease.pdf", "will.txt", "IMG_0042.jpg", "seeds.csv", "lease-old.pdf"} {
		if err := os.WriteFile(filepath.Join(h.Home.Workspace(), name), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	h.approve(h.wren, "files_move", `{"from":"IMG_0042.jpg","to":"garden.jpg"}`, "")
	h.approve(h.operator, "container_update", `{"name":"miniflux"}`, "")
	h.approve(h.otto, "mirror_sync", `{}`, "")
	h.Advance(24 * time.Hour)
	h.approve(h.otto, "mirror_sync", `{}`, "")
	h.approve(h.wren, "files_delete", `{"path":"lease.pdf"}`, "The tenancy is over")
	h.approve(h.otto, "files_delete", `{"path":"garden.jpg"}`, "")
	review := h.request(h.otto, "files_delete", `{"path":"will.txt"}`, "It looks unused")
	if _, err := h.phone.Session.Decide(t.Context(), kernel.Decision{Binding: review.DeclineBinding, Reason: "the solicitor needs it"}); err != nil {
		t.Fatal(err)
	}
	h.approve(h.operator, "sprinkler_set", `{"zone":"lawn","state":"on"}`, "")
	h.request(h.wren, "sprinkler_set", `{"zone":"orchard","state":"on"}`, "") // left to expire
	h.Advance(27 * time.Hour)
	h.approve(h.operator, "sprinkler_set", `{"zone":"lawn","state":"off"}`, "")
	h.approve(h.wren, "container_update", `{"name":"gitea"}`, "A security fix is out")
	h.approve(h.operator, "container_update", `{"name":"miniflux"}`, "")
	h.otto.Invoke("boiler_set", `{"celsius":55}`)
	h.wren.Invoke("files_read", `{"path":"seeds.csv"}`)
	for i := range 40 {
		h.approve(h.wren, "files_write", fmt.Sprintf(`{"path":"log/entry%d.txt","content":"gitea"}`, i+1), "")
	}
	h.phone.Decide(h.request(h.otto, "container_update", `{"name":"vaultwarden"}`, "").ApproveBinding) // and never run
	return h
}

func (h *household) connect(token string) *apptest.User {
	user := h.Connect(token, "")
	if err := user.Session.SetTimeZone("UTC"); err != nil {
		h.t.Fatal(err)
	}
	return user
}

func (h *household) request(by *apptest.User, capability, params, objective string) *card.Review {
	reply := by.Submit(kernel.Invocation{Capability: capability, Params: []byte(params), Objective: objective})
	if reply.Action == nil {
		h.t.Fatalf("%s was not accepted:\n%s", capability, reply.Text())
	}
	return h.phone.Status(reply.Action.ID).Review
}

func (h *household) approve(by *apptest.User, capability, params, objective string) {
	h.phone.ApproveAndRun(h.request(by, capability, params, objective))
}

// wantAnswer checks a narration against a pattern. A part of want after " ! " must be nowhere in the reply.
func wantAnswer(t *testing.T, question any, reply apptest.Reply, want string) {
	t.Helper()
	t.Logf("%+v\n\t%s", question, reply.Narration)
	says, hides, _ := strings.Cut(want, " ! ")
	if !regexp.MustCompile(says).MatchString(reply.Narration) {
		t.Errorf("%+v\ngot  %s\nwant %s", question, reply.Narration, says)
	}
	if hides != "" && regexp.MustCompile(hides).MatchString(reply.Text()) {
		t.Errorf("%+v\nshows %s:\n%s", question, hides, reply.Text())
	}
	if reply.Executed || reply.Mutated {
		t.Errorf("%+v acted", question)
	}
}
