package card

// Act is what a sentence does.
type Act string

// The acts.
const (
	Ask     Act = "ask"
	Order   Act = "order"
	Forbid  Act = "forbid"
	Tell    Act = "report"
	Suppose Act = "suppose"
	Agree   Act = "agree"
	Greet   Act = "greet"
)

// Domain says where the answer to a question is found.
type Domain string

// The domains. A question without one gets the report of its class.
const (
	// History is what was requested, and what came of it.
	History Domain = "history"
	// Rules are the registry, the gates and the principals.
	Rules Domain = "rules"
	// Present is the state of one thing now: a service, a disk, a lamp.
	Present Domain = "state"
	// Health is whether anything is wrong or waiting.
	Health Domain = "health"
)

// Want is the form that an answer has to take.
type Want string

// What a question about history can want.
const (
	WantList     Want = "list"
	WantCount    Want = "count"
	WantWho      Want = "who"
	WantApprover Want = "approver"
	WantWhen     Want = "when"
	WantWhy      Want = "why"
	WantWhether  Want = "whether"
	// WantFate is what happened to a target, or where it went.
	WantFate Want = "fate"
	// WantMost is who or what comes up most often.
	WantMost Want = "most"
	// WantDuration is how long an action took, or has waited.
	WantDuration Want = "duration"
	// WantUndo is whether an action can be taken back.
	WantUndo Want = "undo"
)

// What a question about the rules can want.
const (
	// WantGate is whether something needs approval, or what does.
	WantGate Want = "gate"
	// WantUngated is what runs without approval.
	WantUngated Want = "ungated"
	// WantAbility is whether something can be done, by Ancient or by a principal.
	WantAbility Want = "ability"
	// WantDecider is who may approve.
	WantDecider      Want = "decider"
	WantValues       Want = "values"
	WantDescription  Want = "description"
	WantAvailability Want = "availability"
	WantAccess       Want = "access"
	WantVersion      Want = "version"
	// WantExpiry is how long a review waits.
	WantExpiry Want = "expiry"
)

// WantReading is the value or state of the subject now.
const WantReading Want = "reading"

// Standing is a group of states that a question can filter by.
type Standing string

// The standings. WentWrong is failed or unavailable; WasDeclined includes what
// was withdrawn; WasApproved is whatever a person approved, however it ended;
// Waiting is for a decision or to be run; Unasked ran with no review.
const (
	Succeeded   Standing = "succeeded"
	WentWrong   Standing = "failed"
	WasDeclined Standing = "declined"
	WasApproved Standing = "approved"
	WasExpired  Standing = "expired"
	Waiting     Standing = "waiting"
	Running     Standing = "running"
	Cancelled   Standing = "cancelled"
	Unasked     Standing = "automatic"
	WasUndone   Standing = "undone"
)

// StandingOf returns the standing that a state belongs to.
func StandingOf(state State) Standing {
	switch state {
	case Completed:
		return Succeeded
	case Declined:
		return WasDeclined
	case Expired:
		return WasExpired
	case AwaitingLich, Approved:
		return Waiting
	case Executing:
		return Running
	}
	return WentWrong
}

// Self stands for the asker in a query's Requester or Decider.
const Self = "@me"

// Query is what a sentence is about. Its filters combine.
type Query struct {
	Act    Act    `json:"act,omitempty"`
	Domain Domain `json:"domain,omitempty"`
	Want   Want   `json:"want,omitempty"`
	// Capabilities are alternatives. Values are listed values that the sentence names.
	Capabilities []string `json:"capabilities,omitempty"`
	Values       []Param  `json:"values,omitempty"`
	// Target is the words, as typed, that name a thing outside the vocabulary: a file, a program.
	Target string `json:"target,omitempty"`
	// Verb is an activity that the sentence names and no capability has.
	Verb      string `json:"verb,omitempty"`
	Action    string `json:"action,omitempty"`
	Requester string `json:"requester,omitempty"`
	// Decider is who approved or declined: the "I" of "what did I decline?".
	Decider  string   `json:"decider,omitempty"`
	Standing Standing `json:"standing,omitempty"`
	// Changes leaves out the actions that only read.
	Changes bool `json:"changes,omitempty"`
	// Latest and Earliest keep that many matches from either end.
	Latest   int    `json:"latest,omitempty"`
	Earliest int    `json:"earliest,omitempty"`
	Period   Period `json:"period,omitzero"`
	// FollowUp says that the query took its subject from the focus.
	FollowUp bool `json:"follow_up,omitempty"`
	// Answered is set only in a focus, beside Action: the call that the answer
	// was about. It is what "it" stands for in an order, and is not a filter.
	Answered Call `json:"answered,omitzero"`
}

// Period is a span of time as it was said. The core has no clock, so the host
// resolves it, in the asker's time zone.
type Period struct {
	// Unit is minute, hour, day, weekend, week, month or year; it is empty for all time.
	Unit string `json:"unit,omitempty"`
	// Ago picks one whole unit: 0 is the current one, 1 the one before.
	Ago int `json:"ago,omitempty"`
	// Last, in place of Ago, is that many units up to now.
	Last int `json:"last,omitempty"`
	// Weekday (1 is Monday), or Month with or without Day and Year, picks the latest such.
	Weekday int `json:"weekday,omitempty"`
	Day     int `json:"day,omitempty"`
	Month   int `json:"month,omitempty"`
	Year    int `json:"year,omitempty"`
	// Part narrows a day: morning, afternoon, evening or night.
	Part string `json:"part,omitempty"`
	// Clock is a time of that day, or of today, as "15:04".
	Clock string `json:"clock,omitempty"`
	// Bound is since or before, for a span that is open at one end.
	Bound string `json:"bound,omitempty"`
}

// IsZero reports whether the query says nothing: every reading has an act or a domain.
func (q *Query) IsZero() bool { return q.Act == "" && q.Domain == "" }

// IsZero reports whether the period is all time.
func (p *Period) IsZero() bool { return *p == Period{} }
