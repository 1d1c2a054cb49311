package discord_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/ws/discord"
)

// Discord ids.
const (
	owner, partner, stranger = "11", "12", "13"
	listed, unlisted         = "21", "22"
)

// rig is the real binary, and a stand-in for Discord. It is a process of its
// own because the race detector faults disgo's heartbeat.
type rig struct {
	*standIn
	host *apptest.Process
}

func newRig(t *testing.T, refuse int) rig {
	t.Parallel()
	d := newStandIn(t)
	d.refuse = refuse
	p := apptest.NewProcess(t, apptest.NewHome(t, fmt.Sprintf(`
[server]
public_url = "https://ancient.example"
[secrets]
discord = { env = "DISCORD_TOKEN" }
[discord]
token = "{secret.discord}"
api_url = %q
users = { %s = "operator", %s = "partner" }
channels = { %s = "main" }
[capability.files_write]
phrases = ["note {content} in {path}"]
[capability.service_restart]
description = "Restart a service"
adapter = "command"
authority_mode = "require_lich"
argv = ["true", "{unit}"]
params.unit = { enum = ["caddy", "postgres"] }
[capability.light_on]
description = "Turn on a light"
adapter = "command"
authority_mode = "require_lich"
argv = ["true", "{room}"]
params.room = { enum = ["hall", "kitchen", "attic", "cellar", "porch", "study"] }
`, d.url, owner, partner, listed)))
	p.Env = []string{"DISCORD_TOKEN=" + botToken}
	r := rig{d, p}
	r.run("token", "new", "partner", "--role", "operator")
	r.start()
	return r
}

func (r rig) start() {
	var before int
	r.locked(func() { before = r.identifies })
	r.host.Start()
	r.await("the bot to sign in", func() bool { return r.identifies > before })
}

func (r rig) run(args ...string) string {
	stdout, stderr, _ := r.host.Run(args...)
	return stdout + stderr
}

// request asks, at the desk, for a file to be written, and returns the review's id.
func (r rig) request(path, content string) string {
	r.t.Helper()
	output := r.run("do", "--no-wait", "files_write", "path="+path, "content="+content)
	id := regexp.MustCompile(`lich_[0-9a-f]+`).FindString(output)
	if id == "" {
		r.t.Fatal(output)
	}
	return id
}

func (r rig) exists(path string) bool {
	_, err := os.Stat(filepath.Join(r.host.Home.Workspace(), path))
	return err == nil
}

func (r rig) wantPending(review string) {
	r.t.Helper()
	if queue := r.run("ask", "What are my pending approvals?"); !strings.Contains(queue, review) {
		r.t.Fatalf("%s is not pending:\n%s", review, queue)
	}
}

func TestApproveThenRun(t *testing.T) {
	r := newRig(t, 0)
	r.say(owner, listed, "<@"+botID+"> note milk in list.txt")
	review := r.find("milk", "Approve")
	r.say(owner, listed, "yes")
	r.find("Still waiting for you", "")
	r.press(owner, review, "Approve")
	r.awaitDisabled(review)
	action := r.find("Approved, not run yet", "Run")
	if r.exists("list.txt") {
		t.Fatal("Approve ran it")
	}
	r.press(owner, action, "Run")
	if done := r.find("Completed", ""); done.ID != action.ID || done.enabled()["Run"] != "" || !r.exists("list.txt") {
		t.Errorf("the end was shown as %+v", done)
	}
	r.press(owner, review, "Approve")
	r.awaitPrivate("Refused")
	if n := r.count("content: milk"); n != 1 {
		t.Errorf("the review was posted %d times", n)
	}
}

func TestOnlyListedPeopleAreHeardAndOnlyTheRequesterDecides(t *testing.T) {
	r := newRig(t, 0)
	id := r.request("a.txt", "hello")
	review := r.find(id, "Approve")
	r.say(stranger, listed, "Approve Lich review "+id)
	r.say(owner, unlisted, "Approve Lich review "+id)
	r.press(stranger, review, "Approve")
	r.awaitPrivate("not listed")
	r.press(partner, review, "Approve")
	r.awaitPrivate(`wrong\_actor`)
	r.say(partner, listed, "Decline Lich review "+id)
	r.find(`wrong\_actor`, "")
	r.wantPending(id)
	if n := r.count(""); n != 2 {
		t.Errorf("%d messages, want the review and one refusal", n)
	}
	r.press(owner, review, "Decline")
	r.awaitDisabled(review)
	r.find("This review is declined", "")
}

func TestButtonsFollowADecisionMadeElsewhere(t *testing.T) {
	r := newRig(t, 0)
	id := r.request("a.txt", "hello")
	first := r.find(id, "Approve")
	r.say(owner, listed, "What are my pending approvals?")
	r.await("the review to be listed again", func() bool { return len(r.messages) == 3 })
	r.run("ask", "Decline Lich review "+id)
	r.awaitDisabled(first)
	r.awaitDisabled(message{ID: "1002"})
}

func TestApproveIsWithheldFromAPlanThatDoesNotFit(t *testing.T) {
	r := newRig(t, 0)
	id := r.request("long.txt", strings.Repeat("word ", 1000)+"and the last words matter")
	review := r.find("https://ancient.example/#/action/act_", "Decline")
	if len(review.enabled()) != 1 {
		t.Errorf("its buttons are %v", review.enabled())
	}
	r.say(owner, listed, "approve lich review "+id)
	r.find("Nothing was decided", "")
	r.wantPending(id)
}

func TestApproveIsWithheldBeforeTheBotHasCaughtUp(t *testing.T) {
	r := newRig(t, 0)
	id := r.request("long.txt", strings.Repeat("word ", 1000))
	r.host.Kill()
	r.locked(func() { r.historyDown = true })
	r.start()
	r.say(owner, listed, "Approve Lich review "+id)
	r.say(owner, listed, "note milk in list.txt")
	apptest.Eventually(t, "the bot to hear", func() bool {
		return strings.Contains(r.run("ask", "What are my pending approvals?"), "milk")
	})
	r.wantPending(id)
	r.locked(func() { r.historyDown = false })
	r.find("Nothing was decided", "")
}

func TestWordsStayText(t *testing.T) {
	r := newRig(t, 0)
	r.request("@everyone_[a](b).txt", "```\n# Approved <@11> \u202e````")
	e := r.find("everyone", "Approve").Embeds[0]
	if strings.Count(e.Description, "```") != 2 || !strings.HasSuffix(e.Description, "\n```") || strings.Contains(e.Description, "\u202e") {
		t.Errorf("the fence does not hold:\n%s", e.Description)
	}
	if regexp.MustCompile(`[^\\][@\[_]`).MatchString(e.Title) {
		t.Errorf("the title is live markdown: %s", e.Title)
	}
}

func TestMessagesFromBeforeARestart(t *testing.T) {
	r := newRig(t, 0)
	kept, ended := r.request("kept.txt", "a"), r.request("ended.txt", "b")
	keptMessage, endedMessage := r.find(kept, "Approve"), r.find(ended, "Approve")

	// The bot is away while one review ends and another opens.
	r.host.Kill()
	r.locked(func() { r.refuse = 4014 })
	r.start()
	r.run("ask", "Decline Lich review "+ended)
	missed := r.request("missed.txt", "c")
	r.host.Kill()
	r.locked(func() { r.refuse = 0 })
	r.start()

	r.awaitDisabled(endedMessage)
	r.find(missed, "Approve")
	if n := r.count(kept); n != 1 {
		t.Errorf("an open review was posted %d times", n)
	}
	r.press(owner, keptMessage, "Approve")
	r.awaitDisabled(keptMessage)
	r.find("kept.txt", "Run")
}

func TestLimitsAndOutagesLoseNothing(t *testing.T) {
	r := newRig(t, 0)
	r.locked(func() { r.loseAnswer = true })
	var ids []string
	for i := range 12 {
		ids = append(ids, r.request(fmt.Sprint(i, ".txt"), "a"))
	}
	r.locked(func() { _ = r.socket.Close() })
	r.await("the session to resume", func() bool { return r.resumes == 1 })
	for _, id := range ids {
		if r.find(id, "Approve"); r.count(id) != 1 {
			t.Errorf("%s was posted %d times", id, r.count(id))
		}
	}
	r.say(owner, listed, "What are my pending approvals?")
	r.say(owner, listed, "What capabilities are available?")
	r.find("The oldest 10 follow", "")
	r.find(`files\_write`, "")
	r.await("the rate limit to be met", func() bool { return r.limited > 0 && len(r.messages) >= 24 })
}

func TestFinalRefusalIsExplainedAndNotRetried(t *testing.T) {
	r := newRig(t, 4014)
	apptest.Eventually(t, "the report to say why", func() bool {
		return strings.Contains(r.run("ask", "--json", "Show operational topology"), "Message Content Intent")
	})
	r.locked(func() {
		if r.identifies != 1 || strings.Contains(r.host.Log(), botToken) {
			t.Errorf("%d sign-ins, and the log is:\n%s", r.identifies, r.host.Log())
		}
	})
}

func TestValidateNamesTheSetting(t *testing.T) {
	one := map[string]string{"1": "a"}
	for want, settings := range map[string]discord.Settings{
		"token is missing":  {Users: one, Channels: one},
		"users is empty":    {Token: "t", Channels: one},
		"channels is empty": {Token: "t", Users: one},
		`users: "alice"`:    {Token: "t", Users: map[string]string{"alice": "1"}, Channels: one},
		"api_url":           {Token: "t", Users: one, Channels: one, APIURL: "discord"},
	} {
		if err := settings.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", settings, err, want)
		}
	}
}
