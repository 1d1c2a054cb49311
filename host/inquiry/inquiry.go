// Package inquiry answers questions. It is handed only interfaces that read,
// and imports neither Meepo nor Lich, so a question has no way to act. It writes
// no evidence and keeps no transcript.
package inquiry

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// Actions is the ledger, to read.
type Actions interface {
	Now() action.Time
	Check() error
	Version() int64
	Get(id string) (*action.Action, error)
	Progress(id string) action.Progress
	Page(match func(ledger.Lane) bool, now action.Time, after ledger.Position, limit int) ([]*ledger.Row, int, bool)
	Expiring(match func(ledger.Lane) bool, now action.Time, limit int) []*ledger.Row
	Conflicts(match func(ledger.Lane) bool, limit int) []ledger.Conflict
	Ended(match func(ledger.Lane) bool) (ended, unknown []*ledger.Row)
}

// Sources are all that a question can reach.
type Sources struct {
	Actions  Actions
	Registry func() *rubick.Snapshot
	Oracle   func(*oracle.Inquiry) (*oracle.Answer, error)
	Host     func() oracle.Host
	// Log leaves out Recovered, whose ids are in Interrupted.
	Log         func() oracle.Log
	Interrupted func() []string
	Peers       func(caller access.Caller) []oracle.Peer
	Tokens      func() []access.Token
}

// How many views, briefs and conversations' focus are kept.
const remembered = 1024

// Desk answers questions. It is safe for concurrent use.
type Desk struct {
	Sources
	views *lru.Cache[string, *view]
	focus *lru.Cache[card.Viewer, oracle.Focus]
	// briefs are by record, so that a large plan is not read again for each report.
	briefs *lru.Cache[int64, *brief]
}

// New returns a desk over sources.
func New(sources Sources) *Desk {
	views, _ := lru.New[string, *view](remembered) // the size is positive
	focus, _ := lru.New[card.Viewer, oracle.Focus](remembered)
	briefs, _ := lru.New[int64, *brief](remembered)
	return &Desk{Sources: sources, views: views, focus: focus, briefs: briefs}
}

// Answer gathers what the question's reports need, has the Oracle write them,
// and moves the conversation's focus.
func (d *Desk) Answer(ctx context.Context, caller access.Caller, route card.Route) (*oracle.Answer, error) {
	answer, err := d.Report(ctx, caller, route)
	if err == nil && route.Topic != card.TopicFocus {
		d.focus.Add(caller.Viewer(), oracle.Focus{
			Subject: answer.Subject, Intent: route.Intent, Decision: route.DecidedBy, Next: answer.Next, Workflow: answer.Workflow,
		})
	}
	return answer, err
}

// Note moves the focus for a question that was answered without the Oracle.
func (d *Desk) Note(caller access.Caller, route card.Route, subject, workflow string) {
	d.focus.Add(caller.Viewer(), oracle.Focus{Subject: subject, Intent: route.Intent, Decision: route.DecidedBy, Workflow: workflow})
}

// Report is Answer without the change of focus.
func (d *Desk) Report(ctx context.Context, caller access.Caller, route card.Route) (*oracle.Answer, error) {
	snapshot := d.Registry()
	in := &oracle.Inquiry{Topic: route.Topic, Viewer: caller.Viewer(), Host: d.Host(), Log: d.Log()}
	in.Readings = read(ctx, snapshot, caller, route.Observations)
	if route.DecidedBy != "observation" {
		in.Intents = append(in.Intents, route.Intent)
	}
	in.Intents = append(in.Intents, route.Also...)
	in.Host.Mode, in.Host.Profile = snapshot.Posture.Mode, snapshot.Posture.Profile

	now := d.Actions.Now()
	view := d.view(caller.Token, snapshot, now)
	in.Now, in.Work, in.Registry, in.Providers = now.Unix(), view.work, view.registry, view.health.Providers
	in.Log.Recovered = view.recovered
	if in.Work.Problem != "" && in.Log.Problem == "" {
		in.Log.Integrity, in.Log.Problem = oracle.Unwritable, in.Work.Problem
	}
	if caller.Role != card.Operator {
		in.Log.Changes = nil
	}
	need := oracle.Needs(in.Intents)
	if need&oracle.NeedCapabilities != 0 {
		in.Registry.Capabilities, in.Registry.Observations = listed(caller, snapshot, view.health, route.Topic)
	}
	if need&oracle.NeedPeers != 0 {
		in.Peers = d.Peers(caller)
	}
	if need&oracle.NeedPrincipals != 0 {
		in.Principals = d.principals(caller)
	}
	if route.Topic == card.TopicFocus {
		in.Focus, _ = d.focus.Get(in.Viewer)
	}
	return d.Oracle(in)
}

func (d *Desk) principals(caller access.Caller) (principals []oracle.Principal) {
	for _, token := range d.Tokens() {
		principal := oracle.Principal{Name: token.Principal, Role: token.Role, Owner: token.Owner}
		known := caller.Role == card.Operator || token.Principal == caller.Principal || token.Principal == caller.Owner
		if known && len(principals) < maxListed && !slices.Contains(principals, principal) {
			principals = append(principals, principal)
		}
	}
	return principals
}
