package card

// KindSession is the kind of Session.
const KindSession Kind = "session"

// Session is what a client needs beside the catalog, and what changes more often.
type Session struct {
	Header
	// Context lets a local core read the next message as the host will.
	Context Context `json:"context"`
	// ConfigProblem tells an operator why the last edit of ancient.toml is not in force.
	ConfigProblem string `json:"config_problem,omitempty"`
}
