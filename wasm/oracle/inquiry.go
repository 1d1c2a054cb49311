// Package oracle turns what the host observed into cards and narration. It is
// a pure function of its Inquiry: it has no I/O, clock or randomness.
package oracle

import "github.com/ancientos/ancient/wasm/card"

// Inquiry is a question's reading and the state that its viewer may see. Every
// list is bounded, and times are Unix seconds.
type Inquiry struct {
	// Intents are the reports that are asked for, the main one first. It is
	// empty when only Readings are.
	Intents []card.Intent `json:"intents"`
	Topic   string        `json:"topic,omitempty"`
	Now     int64         `json:"now"`
	Viewer  card.Viewer   `json:"viewer"`
	// Query, if it has a domain, is answered in place of the main intent's report.
	// ReadBy names the language model that filled it in, if one did.
	Query  card.Query `json:"query"`
	ReadBy string     `json:"read_by,omitempty"`
	// Text and Suggestions are given only for a message that gets help.
	Text        string   `json:"text,omitempty"`
	Suggestions []string `json:"suggestions,omitempty"`

	History  Findings `json:"history"`
	Rulebook Rulebook `json:"rulebook"`
	Sighting Sighting `json:"sighting"`
	// Others are the further things that a question names.
	Others []Sighting `json:"others,omitempty"`

	Host     Host     `json:"host"`
	Work     Work     `json:"work"`
	Registry Registry `json:"registry"`
	Log      Log      `json:"log"`
	// Providers are the outside things that adapters and transports rely on.
	Providers []Provider `json:"providers,omitempty"`
	// Peers, Principals, Capabilities and Observations are gathered only for
	// the reports that Needs names.
	Peers      []Peer      `json:"peers,omitempty"`
	Principals []Principal `json:"principals,omitempty"`
	// Focus, as it was before this question, is set only for that topic.
	Focus    Focus     `json:"focus"`
	Readings []Reading `json:"readings,omitempty"`
}

// Answer is the Oracle's report.
type Answer struct {
	Narration string      `json:"narration"`
	Cards     []card.Card `json:"cards"`
	// Subject, Next and Workflow become the viewer's bounded focus.
	Subject  string `json:"subject"`
	Next     string `json:"next"`
	Workflow string `json:"workflow"`
	// Action is the one action that the answer is about, if there is one.
	Action string `json:"action,omitempty"`
}

// Host describes the running process and its posture.
type Host struct {
	Version   string `json:"version"`
	StartedAt int64  `json:"started_at"`
	Listen    string `json:"listen"`
	Loopback  bool   `json:"loopback,omitempty"`
	TLS       bool   `json:"tls,omitempty"`
	// Mode and Profile are the cognitive mode and the prompt profile's name.
	Mode    string `json:"mode"`
	Profile string `json:"profile"`
	// ConfigProblem says why the last edit of ancient.toml is not in force.
	ConfigProblem string `json:"config_problem,omitempty"`
}

// Work is the state of the actions that the viewer may see.
type Work struct {
	// Problem is set when the store cannot be read. Nothing else here is then
	// known, which is not the same as there being no work.
	Problem   string `json:"problem,omitempty"`
	Awaiting  int    `json:"awaiting,omitempty"`
	Approved  int    `json:"approved,omitempty"`
	Executing int    `json:"executing,omitempty"`
	// Open holds a few jobs of each open state, oldest first; Recent, the
	// latest that ended, newest first.
	Open   []Job `json:"open,omitempty"`
	Recent []Job `json:"recent,omitempty"`
	// Unknown ended in the last week with an outcome that nobody knows.
	Unknown []Job `json:"unknown,omitempty"`
	// Expiring lapse within the hour; Stranded are approved or running, and
	// their capability or provider is down, which their Detail says.
	Expiring  []Job      `json:"expiring,omitempty"`
	Stranded  []Job      `json:"stranded,omitempty"`
	Conflicts []Conflict `json:"conflicts,omitempty"`
	// Failures are the latest of the Failed recent actions that no later success has mended.
	Failures []Event `json:"failures,omitempty"`
	Failed   int     `json:"failed,omitempty"`
}

// Job is one action. Requester, Summary, Detail and Review are empty for an observer.
type Job struct {
	ID         string       `json:"id"`
	Capability string       `json:"capability"`
	Requester  string       `json:"requester"`
	Channel    string       `json:"channel"`
	State      card.State   `json:"state"`
	Outcome    card.Outcome `json:"outcome,omitempty"`
	// Summary is that of the current step; Detail says why the job is where it
	// is: its progress, what drifted, what failed.
	Summary   string `json:"summary,omitempty"`
	Detail    string `json:"detail,omitempty"`
	Review    string `json:"review,omitempty"`
	StepsDone int    `json:"steps_done,omitempty"`
	Steps     int    `json:"steps"`
	UpdatedAt int64  `json:"updated_at"`
	ExpiresAt int64  `json:"expires_at,omitempty"`
}

// Conflict is a target, empty for an observer, that several open actions share.
type Conflict struct {
	Target  string   `json:"target,omitempty"`
	Count   int      `json:"count"`
	Actions []string `json:"actions"`
}

// Registry summarises the capabilities that the viewer may request.
type Registry struct {
	// Gated and Auto count the executable capabilities by mode; Unavailable
	// counts those of them that lack something now. Records have no adapter.
	Gated       int `json:"gated"`
	Auto        int `json:"auto"`
	Unavailable int `json:"unavailable,omitempty"`
	Records     int `json:"records,omitempty"`
	// Ungated names a few of the UngatedCount that change things with no approval.
	Ungated      []string `json:"ungated,omitempty"`
	UngatedCount int      `json:"ungated_count,omitempty"`
	Adapters     []string `json:"adapters,omitempty"`
	// Broken are a few of the unavailable ones that were set up; NotSetUp names the others.
	Broken   []card.Capability `json:"broken,omitempty"`
	NotSetUp []string          `json:"not_set_up,omitempty"`
	// Capabilities is the first of them by name, without schemas.
	Capabilities []card.Capability `json:"capabilities,omitempty"`
	Observations []card.Subject    `json:"observations,omitempty"`
}

// Integrity is what is known of the evidence log.
type Integrity string

// The states of the log.
const (
	Intact Integrity = "intact"
	// Auditing: the log matches its checkpoint, and the full read is under way.
	Auditing Integrity = "auditing"
	Broken   Integrity = "broken"
	// Unwritable: the store cannot be reached or written, so nothing runs.
	Unwritable Integrity = "unwritable"
)

// Log describes the evidence.
type Log struct {
	Size      int64     `json:"size"`
	Integrity Integrity `json:"integrity"`
	Problem   string    `json:"problem,omitempty"`
	// Signed and Root are the size and hash of the latest checkpoint.
	Signed int64  `json:"signed"`
	Root   string `json:"root"`
	Starts int    `json:"starts"`
	// Crashed says that the previous run ended without a shutdown; Recovered
	// are the jobs that it left executing, as they stand now.
	Crashed   bool  `json:"crashed,omitempty"`
	Recovered []Job `json:"recovered,omitempty"`
	// Changes are the latest to configuration, plugins, grants and tokens.
	Changes []Change `json:"changes,omitempty"`
}

// Change is one record of the log that is not about an action.
type Change struct {
	At      int64  `json:"at"`
	Summary string `json:"summary"`
}

// Provider is a service, plugin or folder, and whether it is ready.
type Provider struct {
	Name string `json:"name"`
	// Adapter is the adapter that uses it; it is empty for a transport such as Discord.
	Adapter string `json:"adapter,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Peer is the connections of one principal to one channel over one transport.
type Peer struct {
	card.Viewer
	Transport   string `json:"transport"`
	Connections int    `json:"connections"`
	Since       int64  `json:"since"`
	// Open is how many open actions the principal has requested.
	Open int `json:"open,omitempty"`
}

// Principal is a person or agent that holds a token.
type Principal struct {
	Name  string    `json:"name"`
	Role  card.Role `json:"role"`
	Owner string    `json:"owner"`
	// Devices are the names of its tokens. Capabilities limit them, unless there are none.
	Devices      []string `json:"devices,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
}

// Focus is all that is remembered of a conversation: five bounded fields.
type Focus struct {
	// Query and Subject are the first: what the last message was about, never its words.
	Query    card.Query  `json:"query"`
	Subject  string      `json:"subject,omitempty"`
	Intent   card.Intent `json:"intent,omitempty"`
	Decision string      `json:"decision,omitempty"`
	Next     string      `json:"next,omitempty"`
	Workflow string      `json:"workflow,omitempty"`
}

// Reading is what one registered observation returned, or why it did not.
type Reading struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	// About is the observation's description, where its Summary is raw output
	// that needs one. For holds the values that it was read for.
	About   string     `json:"about,omitempty"`
	For     string     `json:"for,omitempty"`
	Summary string     `json:"summary,omitempty"`
	Rows    []card.Row `json:"rows,omitempty"`
	Problem string     `json:"problem,omitempty"`
}

// Need is a part of an Inquiry that only some reports read.
type Need uint8

// The optional parts.
const (
	NeedPeers Need = 1 << iota
	NeedPrincipals
	NeedCapabilities
)

// Needs says which optional parts the host has to gather for these reports.
func Needs(intents []card.Intent) (need Need) {
	for _, intent := range intents {
		switch intent {
		case card.CoordinationAwareness, card.CoordinationProposalReview, card.TopologyInspection:
			need |= NeedPeers
		case card.CapabilityInspection:
			need |= NeedCapabilities
		case card.GovernanceInspection:
			need |= NeedCapabilities | NeedPrincipals
		}
	}
	return need
}
