package kernel_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
)

// conversations are messages, divided by " / ", and what the last one's reply says.
var conversations = [][2]string{
	{"who removed lease.pdf?", `^wren deleted lease.pdf yesterday`},
	{"who got rid of the lease", `^wren deleted lease.pdf`},
	{"what became of IMG_0042.jpg?", `garden.jpg.*otto deleted`},
	{"where is IMG_0042.jpg now", `garden.jpg`},
	{"why did the gitea update go wrong?", `no space left`},
	{"what was the error when gitea was updated", `no space left`},
	{"why did I turn down deleting will.txt", `solicitor`},
	{"what reason did wren give for updating gitea?", `security fix`},
	{"who signed off on deleting lease.pdf?", `You approved it from phone`},
	{"which device did I approve the gitea update from?", `phone`},
	{"did the mirror sync go through?", `^Yes`},
	{"has vaultwarden been updated?", `^No, not yet`},
	{"is will.txt still there?", `will.txt.*declined`},
	{"did otto touch seeds.csv?", `^No.*wren read`},
	{"when was the mirror last synced?", `^otto synced the offsite mirror yesterday`},
	{"when did I first update miniflux", `miniflux container on \w+day`},
	{"how often has miniflux been updated?", `^2 requests`},
	{"how many entries did wren write in the last two hours?", `40`},
	{"how many requests has otto made?", `^6 requests`},
	{"who has been the busiest?", `wren \(45\)`},
	{"what has gone wrong lately?", `gitea`},
	{"were there any failures yesterday?", `^No.* ! gitea`},
	{"show me everything otto asked for yesterday", `garden.jpg.*will.txt ! entry`},
	{"what did I reject?", `will.txt ! entry`},
	{"did anything expire?", `orchard`},
	{"what happened in the last 3 hours", `gitea.*entry40 ! lease`},
	{"give me a recap of yesterday", `lease.pdf ! entry`},
	{"what was the boiler set to?", `55`},
	{"what was the last thing otto did", `vaultwarden`},
	{"which containers were updated today?", `miniflux`},
	{"who deleted passport.pdf?", `passport.pdf ! lease`},
	{"what has mallory done?", `mallory ! entry`},

	{"do I have to approve container updates?", `container_update.*needs approval`},
	{"will the boiler change without asking me?", `boiler_set.*without asking`},
	{"which actions skip approval?", `boiler_set`},
	{"what needs my sign-off before it runs?", `files_delete`},
	{"is otto allowed to delete files?", `otto can request files_delete`},
	{"what is wren allowed to do?", `^wren is an agent`},
	{"could otto approve a request?", `^No. otto`},
	{"who can approve things?", `operator`},
	{"which zones can the sprinkler water?", `lawn and orchard`},
	{"explain mirror_sync", `offsite mirror`},
	{"why is chen_acquire unavailable?", `indexer`},
	{"who else has a token?", `otto.*wren`},
	{"how long until a review expires?", `a day`},
	{"which version of ancient is this?", `version`},

	{"how full is the rainwater tank?", `73%`},
	{"is gitea up?", `^gitea is not running.*no space left`},
	{"is the lawn sprinkler on right now?", `turned the lawn sprinkler off`},
	{"is mosquitto alive", `^mosquitto is not running`},
	{"is the doorbell working?", `^doorbell .*nothing observes it`},
	{"how much memory is free?", `^Memory is`},
	{"are we good?", `gitea ! All is well`},
	{"is anything waiting for me?", `vaultwarden`},
	{"good morning", `^Hello`},

	{"who removed lease.pdf? / Can that be undone?", `^It can be undone`},
	{"who removed lease.pdf? / why?", `tenancy`},
	{"who removed lease.pdf? / who approved it?", `^You approved it`},
	{"what was declined? / who wanted that?", `^otto asked`},
	{"what failed today? / who requested it", `^wren tried ! entry`},
	{"what was declined? / when was that?", `yesterday`},
	{"what did otto do today? / and yesterday?", `garden.jpg ! boiler`},
	{"what did otto do yesterday? / and wren?", `lease.pdf ! garden`},
	{"when was miniflux last updated? / what about gitea?", `gitea.*failed`},
	{"when was miniflux last updated? / and before that?", `on \w+day`},
	{"what failed today? / and before today?", `mirror ! gitea`},
	{"is gitea up? / and miniflux?", `^miniflux is not running`},
	{"are we good? / why?", `no space left`},
	{"what did wren write today? / how many?", `40`},
	{"did the gitea update work? / why not?", `no space left`},
	{"does deleting need approval? / and reading?", `files_read`},
}

func TestAHouseholdIsAnsweredInItsOwnWords(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	for _, c := range conversations {
		var reply apptest.Reply
		for i, text := range strings.Split(c[0], " / ") {
			// The focus follows the operator from one device to the next.
			reply = []*apptest.User{h.operator, h.phone}[i%2].Ask(text)
		}
		read, _ := json.Marshal(reply.Route.Query) // it is plain data
		wantAnswer(t, c[0]+" "+string(read), reply, c[1])
	}

	reply, err := h.otto.Session.Report(t.Context(), kernel.Question{Text: "why was deleting will.txt declined?"})
	must(t, err)
	wantAnswer(t, "an agent's question", apptest.Pick(reply), `solicitor`)
}
