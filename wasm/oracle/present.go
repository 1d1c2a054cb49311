package oracle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// present answers for one thing that no observation covers: what the process
// list shows, the last action on it, and how to observe it.
func present(in *Inquiry) part {
	s := &in.Sighting
	p := part{subject: "the state of one thing", lead: s.say(), next: []card.Intent{card.OperationalAwareness, card.CapabilityInspection}}
	for i := range in.Others {
		p.lead += " " + in.Others[i].say()
	}
	last, cards, action := in.lastAction()
	p.lead, p.cards, p.action = sentences(p.lead, last), cards, action
	if in.Viewer.Role == card.Operator && s.Processes == 0 {
		name := cmp.Or(strings.TrimPrefix(s.name(), "the "), strings.Join(in.Query.Capabilities, " "))
		p.cards = append(p.cards, howToObserve(name, s.Service || s.Searched))
	}
	return p
}

func (s *Sighting) name() string {
	name := card.Clip(s.Name, maxPhrase)
	if s.Kind != "" && !s.Service && !s.Searched {
		return sentences("the", name, s.Kind)
	}
	return name
}

func (s *Sighting) say() string {
	switch name := s.name(); {
	case s.Processes > 0:
		said := name + " is running on this machine: " + count(s.Processes, "process", "processes") + " named " + s.Program
		if s.Memory != "" {
			said += ", using " + s.Memory + " of memory"
		}
		return said + ". That does not show whether it works."
	case s.Searched && s.Service:
		return name + " is not running on this machine, as far as the process list shows: no process has that name."
	case s.Searched:
		return name + " is not running as a process on this machine, and nothing observes it elsewhere, so I cannot tell more."
	case name == "":
		return "I cannot tell that now: nothing observes it."
	default:
		return "I cannot tell the state of " + name + " now: nothing observes it."
	}
}

// lastAction tells the latest request about the subject, and the latest that took place.
func (in *Inquiry) lastAction() (said string, cards []card.Card, action string) {
	events := in.History.Events
	if len(events) == 0 {
		return "", nil, ""
	}
	shown, about := []Event{events[0]}, "it"
	if len(in.Others) > 0 {
		about = in.Sighting.name()
	}
	said = "The last request about " + about + ": " + lowerOpener(in.tell(&events[0]))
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
