package card

// Reply is the answer to one request. Its cards may be shared with other
// replies and must not be changed.
type Reply struct {
	Route Route `json:"route"`
	// Executed says that this request made an adapter run; Mutated, that the
	// adapter was one that changes things.
	Executed  bool     `json:"executed"`
	Mutated   bool     `json:"mutated"`
	Narration string   `json:"narration"`
	Cards     []Card   `json:"cards"`
	Evidence  Evidence `json:"evidence"`
}

// Evidence names what answered a request.
type Evidence struct {
	// Core and Policy are the SHA-256 of the core module, and of the policy
	// manifest with the operator's vocabulary.
	Core   string `json:"core"`
	Policy string `json:"policy"`
	// Checkpoint is the log's latest signed checkpoint. A client that keeps it
	// can later prove a rollback of the whole home.
	Checkpoint string `json:"checkpoint"`
}

// Role is what a principal may do.
type Role string

// The roles.
const (
	Operator Role = "operator"
	Agent    Role = "agent"
	Observer Role = "observer"
)

// Viewer is who is asking, and in which conversation.
type Viewer struct {
	Principal string `json:"principal"`
	Role      Role   `json:"role"`
	Channel   string `json:"channel"`
}
