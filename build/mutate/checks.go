package main

// target is a function, and the checks in it that are removed one at a time.
type target struct {
	function string
	// guards makes a check of each condition of an if or a case, and of each
	// alternative in one. It is then made false.
	guards bool
	// zeroed are further expressions to make false, nil or empty; granted, to make true.
	zeroed, granted []string
}

// packages are the authorities, each of whose own tests must notice the loss of a check.
var packages = map[string][]target{
	"host/lich": {
		{function: "Submit", guards: true},
		{function: "prepare", guards: true},
		{function: "record", guards: true},
		{function: "MayDecide", guards: true},
		{function: "MayUse", guards: true},
		{function: "Decidable", guards: true, zeroed: []string{"covers(a, r)"}},
		{function: "Authorizes", guards: true, zeroed: []string{"covers(a, r)", "a.State == card.Expired", "a.Lapsed(now)"}},
		{function: "covers", guards: true},
		{function: "reviewOf", guards: true},
		{function: "decision", granted: []string{"hmac.Equal([]byte(binding), []byte(b.For(a, r, decision)))"}},
		{function: "For", zeroed: []string{
			"b.Key", "r.Expires", "r.ID", "r.Kind", "string(decision)", "a.ID", "a.Plan.Requester", "a.Plan.Channel",
			"a.Plan.Capability", "r.Objective", "r.PlanHash", "r.BindingID", "len(field)",
		}},
	},
	"host/meepo": {
		{function: "Plan", zeroed: []string{`request.Proposer != ""`, `request.Reading != ""`, "request.Dangerous"}},
		{function: "revise", granted: []string{`plan.Reading == ""`, "!strings.Contains(plan.Caution, proposalCaution)"}},
		{function: "gate", zeroed: []string{"e.Mode == card.RequireLich", "e.PlanReview", "e.ExpiresAfter > 0"}},
		{function: "Start", guards: true},
		{function: "authorized", guards: true},
		{function: "revoked", granted: []string{"m.Tokens.Live(a.Token)", "m.Tokens.Live(review.Token)"}},
		{function: "launch", zeroed: []string{"other != nil", "m.stopping.Err()"}},
		{function: "Recover", zeroed: []string{"a.State == card.Executing", "!a.Plan.Release"}},
		{function: "run", zeroed: []string{"a.First < j.Inherited", "j.Ledger.Check()"}},
		{function: "step", guards: true},
		{function: "deadline", zeroed: []string{"due.Before(j.due)"}},
		{function: "guarded", zeroed: []string{"positionOf(a) != seen"}},
		{function: "recheck", zeroed: []string{"len(found.changes) > 0", `j.drift != ""`, "len(plan.Changes) > 0"}},
		{function: "look", guards: true},
		{function: "replan", zeroed: []string{"len(steps) != 1"}},
		{function: "differences", zeroed: []string{
			"changedFacts(was.Identity, now.Identity)", "changedFacts(was.Facts, now.Facts)",
			"changedFacts(was.Effects, now.Effects)", "change.Was != change.Now",
		}},
		{function: "cannotGoOn", guards: true},
		{function: "begin", guards: true},
		{function: "refused", guards: true},
		{function: "dispatch", guards: true},
		{function: "current", guards: true},
		{function: "nothingSent", zeroed: []string{"errors.Is(err, adapter.ErrUnknown)"}},
		{function: "reopen", guards: true},
		{function: "conclude", guards: true},
		{function: "strictly", guards: true},
		{function: "resume", granted: []string{
			"entry.Definition() == a.Plan.Steps[a.Step].Definition", "call.Step.Repeatable",
			"finding.Status == adapter.Done", "finding.Status == adapter.Absent",
		}},
		{function: "observe", zeroed: []string{"call.Step.Repeatable"}},
		{function: "checkFailed", guards: true},
		{function: "Cancel", guards: true},
		{function: "ExpireIfDue", zeroed: []string{"a.Lapsed(now)", "m.revoked(a)", "!due(a, a.Updated)"}},
		{function: "withdraw", guards: true},
	},
}
