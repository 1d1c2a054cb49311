package inquiry

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// maxListed bounds a report's lists of capabilities and principals; the catalog has them all.
const maxListed = 50

func summarise(token *access.Token, health *rubick.Health) (r oracle.Registry) {
	for _, c := range health.Capabilities {
		switch {
		case c.Adapter == "":
			r.Records++
			continue
		case !token.MayUse(c.Name):
			continue
		case c.Mode == card.AutoExecute && !c.PlanReview:
			r.Auto++
			if !c.ReadOnly {
				r.UngatedCount++
				r.Ungated = few(r.Ungated, c.Name)
			}
		default:
			r.Gated++
		}
		if c.Missing != "" {
			r.Unavailable++
		}
		if !slices.Contains(r.Adapters, c.Adapter) {
			r.Adapters = append(r.Adapters, c.Adapter)
		}
	}
	return r
}

func listed(caller access.Caller, snapshot *rubick.Snapshot, health *rubick.Health, topic string) (capabilities []card.Capability, subjects []card.Subject) {
	keeper := topic == card.TopicKeeperRecords || topic == card.TopicKeeperState
	for _, c := range health.Capabilities {
		if len(capabilities) == maxListed {
			break
		}
		if (c.Adapter == "" || caller.MayUse(c.Name)) && (!keeper || strings.HasPrefix(c.Name, "keeper")) {
			c.Schema, c.Description, c.Phrases = "", card.Clip(c.Description, 200), c.Phrases[:min(len(c.Phrases), 1)]
			capabilities = append(capabilities, c)
		}
	}
	for _, subject := range snapshot.Vocabulary.Subjects {
		if len(subjects) < maxListed && mayRead(caller, snapshot.Observations[subject.Name]) {
			subjects = append(subjects, card.Subject{Name: subject.Name, Description: subject.Description})
		}
	}
	return capabilities, subjects
}
