package oracle

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// present answers for one thing that no observation covers: what the process
// list shows, the last action on it, and how to observe it.
func present(in *Inquiry) part {
	s := &in.Sighting
	name := card.Clip(s.Name, maxPhrase)
	if s.Kind != "" && !s.Service && !s.Searched {
		name = sentences("the", name, s.Kind)
	}
	p := part{subject: "the state of one thing", next: []card.Intent{card.OperationalAwareness, card.CapabilityInspection}}
	switch {
	case s.Processes > 0:
		p.lead = name + " is running on this machine: " + count(s.Processes, "process", "processes") + " named " + s.Program
		if s.Memory != "" {
			p.lead += ", using " + s.Memory + " of memory"
		}
		p.lead += ". That does not show whether it works."
	case s.Searched && s.Service:
		p.lead = name + " is not running on this machine, as far as the process list shows: no process has that name."
	case s.Searched:
		p.lead = name + " is not running as a process on this machine, and nothing observes it elsewhere, so I cannot tell more."
	case name == "":
		p.lead, name = "I cannot tell that now: nothing observes it.", strings.Join(in.Query.Capabilities, " ")
	default:
		p.lead = "I cannot tell the state of " + name + " now: nothing observes it."
	}
	last, cards, action := in.lastAction()
	p.lead, p.cards, p.action = sentences(p.lead, last), cards, action
	if in.Viewer.Role == card.Operator && s.Processes == 0 {
		p.cards = append(p.cards, howToObserve(strings.TrimPrefix(name, "the "), s.Service || s.Searched))
	}
	return p
}

// lastAction tells the latest request about the subject, and the latest that took place.
func (in *Inquiry) lastAction() (said string, cards []card.Card, action string) {
	events := in.History.Events
	if len(events) == 0 {
		return "", nil, ""
	}
	shown := []Event{events[0]}
	said = "The last request about it: " + lowerOpener(in.tell(&events[0]))
	if done := slices.IndexFunc(events, isDone); done > 0 {
		shown = append(shown, events[done])
		said += " Before that, " + lowerOpener(in.tell(&events[done]))
	}
	for i := 1; i < len(events) && len(shown) < maxTold; i++ {
		if e := &events[i]; e.wentWrong() && !e.Mended && !slices.ContainsFunc(shown, func(other Event) bool { return other.Title == e.Title }) {
			shown, said = append(shown, *e), said+" "+in.tell(e)
		}
	}
	return said, []card.Card{historyCard("Last on record", shown, len(shown))}, events[0].ID
}

// howToObserve gives the lines of TOML that would let a question read name.
func howToObserve(name string, program bool) *card.Report {
	// Only letters and digits of the question reach text that may be pasted into a command.
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if len(words) == 0 {
		words = []string{"thing"}
	}
	spoken := strings.Join(words, " ")
	read := "adapter = \"http\"\nurl = \"http://ADDRESS/status\""
	if program {
		read = "adapter = \"command\"\nargv = [\"systemctl\", \"is-active\", \"" + strings.Join(words, "-") + "\"]\nexit_codes = [0, 3, 4]\n" +
			"# On another machine, use adapter = \"http\" and a url in place of these three lines."
	}
	return card.NewReport(card.KindHelp, "To observe "+name, "Add this to ancient.toml, with the address or command that fits:\n\n"+
		"[observation."+strings.Join(words, "_")+"]\ndescription = \"The state of "+spoken+"\"\nterms = [\""+spoken+"\"]\n"+read)
}
