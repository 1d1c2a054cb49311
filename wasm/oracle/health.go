package oracle

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// maxFaults is how many faults a narration names; the card has them all.
const maxFaults = 3

// faults returns all that is wrong now, the gravest first. Every report that
// speaks of health uses it, so that none can reassure where another warns.
func faults(in *Inquiry) []finding {
	return slices.Concat(breaches(in), failures(in), outages(in), unrunnable(in), hazards(in))
}

// failures are the recent actions that went wrong, and that no later success has mended.
func failures(in *Inquiry) []finding {
	var found []finding
	for i := range in.Work.Failures {
		found = append(found, finding{
			label: "Failed", fault: in.tell(&in.Work.Failures[i]), remedy: "Mend the cause and request it again (" + in.Work.Failures[i].ID + ").",
			tone: card.Bad, look: card.WorkflowStateAnalysis, action: in.Work.Failures[i].ID,
		})
	}
	if more := in.Work.Failed - len(found); more > 0 {
		found = append(found, finding{
			label: "Failed", fault: count(more, "more action", "more actions") + " failed.", remedy: `Ask "what failed?".`,
			tone: card.Bad, look: card.WorkflowStateAnalysis,
		})
	}
	return found
}

// unrunnable are the capabilities that were set up and cannot run.
func unrunnable(in *Inquiry) []finding {
	var found []finding
	for _, c := range in.Registry.Broken {
		found = append(found, finding{
			label: c.Name, fault: c.Name + " cannot run: " + sentence(c.Missing), remedy: sentence(c.Remediation),
			tone: card.Warning, look: card.CapabilityInspection,
		})
	}
	return found
}

// alarm counts the faults and names the first few. It is empty if there are none.
func alarm(found []finding) string {
	if len(found) == 0 {
		return ""
	}
	said := []string{count(len(found), "thing needs attention.", "things need attention.")}
	for i := range found[:min(len(found), maxFaults)] {
		said = append(said, found[i].fault)
	}
	return sentences(said...)
}

// verdict says that all is well only of what was checked, and only when nothing waits.
func verdict(in *Inquiry, found []finding) string {
	checked := "the log, the configuration, the providers and recent actions"
	if in.Viewer.Role == card.Agent {
		checked = "the log, the configuration, the providers and your own recent actions"
	}
	switch {
	case len(found) > 0:
		return alarm(found)
	case in.Log.Integrity == Auditing:
		return "No fault was found so far, but the log is still being read, so recent failures are not known yet."
	case in.Work.Awaiting+in.Work.Approved > 0:
		return "No fault was found in " + checked + "."
	}
	return "All is well with what was checked: " + checked + "."
}

// waitingWork is workSummary, with the first few of those that wait by name.
func waitingWork(in *Inquiry) string { return sentences(workSummary(in), waitingByName(in)) }

func waitingByName(in *Inquiry) string {
	var said []string
	for i := range in.Work.Open {
		if j := &in.Work.Open[i]; j.State != card.Executing && j.Summary != "" && len(said) < maxFaults {
			stands := " waits for a decision."
			if j.State == card.Approved {
				stands = " is approved, and waits to be run."
			}
			said = append(said, `"`+j.Summary+`", asked by `+in.name(j.Requester)+","+stands)
		}
	}
	return sentences(said...)
}

// TopicWaiting asks only for the words that go with the queue.
const TopicWaiting = "waiting"

func waiting(in *Inquiry) Answer {
	answer := Answer{Subject: "the approvals queue", Workflow: workSummary(in), Action: in.Work.only()}
	answer.Narration = card.VisibleLine(sentences(unrun(&in.Work), waitingByName(in), alarm(failures(in))))
	return answer
}

func unrun(w *Work) string {
	if w.Approved == 0 {
		return ""
	}
	return count(w.Approved, "approved action has", "approved actions have") + " not been run."
}

// only is the id of the open action, if there is just one.
func (w *Work) only() string {
	if w.open() == 1 && len(w.Open) == 1 {
		return w.Open[0].ID
	}
	return ""
}
