package card

// Intent is what a message asks for.
type Intent string

// The eighteen intents.
const (
	OperationalAwareness       Intent = "operational_awareness"
	CoordinationAwareness      Intent = "coordination_awareness"
	TopologyInspection         Intent = "topology_inspection"
	ReplayInspection           Intent = "replay_inspection"
	CapabilityInspection       Intent = "capability_inspection"
	GovernanceInspection       Intent = "governance_inspection"
	WorkflowStateAnalysis      Intent = "workflow_state_analysis"
	CoordinationProposalReview Intent = "coordination_proposal_review"
	ConstitutionalInspection   Intent = "constitutional_inspection"
	AdvisorySynthesis          Intent = "advisory_synthesis"
	ExecutionRequest           Intent = "execution_request"
	MutationRequest            Intent = "mutation_request"
	DangerousMutationRequest   Intent = "dangerous_mutation_request"
	Unknown                    Intent = "unknown"
	PendingApprovals           Intent = "pending_approvals"
	LichDecision               Intent = "lich_decision"
	LichSyntaxHelp             Intent = "lich_syntax_help"
	ConversationalAssent       Intent = "conversational_assent"
)

// IsAction reports whether the intent asks for something to be done.
func (i Intent) IsAction() bool {
	return i == ExecutionRequest || i == MutationRequest || i == DangerousMutationRequest
}

// Authority says what stands between a message and an effect. A route never
// grants any: it only names the path that the message has to take.
type Authority string

// The values of a route's two authority fields.
const (
	NoAuthority Authority = "none"
	Governed    Authority = "governed"
)

// Route is the router's explained reading of one message.
type Route struct {
	Intent             Intent    `json:"intent"`
	Reason             string    `json:"reason"`
	MatchedTerms       []string  `json:"matched_terms"`
	ExecutionAuthority Authority `json:"execution_authority"`
	MutationAuthority  Authority `json:"mutation_authority"`
	// DecidedBy names the rule or model: lich_grammar, inspection_grammar,
	// phrase, policy, example, observation or model; protocol for a structured request.
	DecidedBy string `json:"decided_by"`
	// Confidence is in per cent; a rule has 100.
	Confidence int `json:"confidence"`
	// Capability and Params are set only by a registered phrase that matched
	// the whole message. Values keep the spelling that was typed.
	Capability string  `json:"capability,omitempty"`
	Params     []Param `json:"params,omitempty"`
	// Request is what the words ask to be done, as inferred from the registry.
	Request Request `json:"request,omitzero"`
	// Query is what the message is about.
	Query Query `json:"query,omitzero"`
	// Also holds the other inspection intents of a question with several parts.
	Also []Intent `json:"also,omitempty"`
	// Observations are the registered observations that a question needs.
	Observations []string `json:"observations,omitempty"`
	// Topic narrows a question: keeper_state, keeper_records, ontology,
	// posture or focus.
	Topic string `json:"topic,omitempty"`
	// Suggestions are the likeliest questions, offered when the router is in doubt.
	Suggestions []string `json:"suggestions,omitempty"`
	// Trace is filled only when an explanation is asked for.
	Trace []string `json:"trace,omitempty"`
}

// The values of Route.Topic.
const (
	TopicKeeperState   = "keeper_state"
	TopicKeeperRecords = "keeper_records"
	TopicOntology      = "ontology"
	TopicPosture       = "posture"
	TopicFocus         = "focus"
)

// Param is one named value, as text.
type Param struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Vocabulary is what one installation adds to the router. It holds no secret,
// so browsers get it too.
type Vocabulary struct {
	Phrases        []Phrase    `json:"phrases,omitempty"`
	ExecutionTerms []string    `json:"execution_terms,omitempty"`
	MutationTerms  []string    `json:"mutation_terms,omitempty"`
	DangerTerms    []string    `json:"danger_terms,omitempty"`
	Examples       []Example   `json:"examples,omitempty"`
	Subjects       []Subject   `json:"subjects,omitempty"`
	Capabilities   []Signature `json:"capabilities,omitempty"`
}

// Phrase selects a capability: "switch the {name} lamp".
type Phrase struct {
	Capability string `json:"capability"`
	Pattern    string `json:"pattern"`
	ReadOnly   bool   `json:"read_only,omitempty"`
	// Slots narrow what a placeholder matches; one that is not listed takes any text.
	Slots []Slot `json:"slots,omitempty"`
}

// Slot describes one placeholder of a phrase.
type Slot struct {
	Name string `json:"name"`
	// Digits limits the placeholder to a whole number.
	Digits bool `json:"digits,omitempty"`
	// Verbatim marks free text, such as a file's content, whose words and final
	// punctuation are data and say nothing about the request.
	Verbatim bool `json:"verbatim,omitempty"`
}

// Example is a phrasing of a question that the operator has labelled.
type Example struct {
	Intent Intent `json:"intent"`
	Text   string `json:"text"`
}

// Subject describes a registered observation, so that a question can select it.
type Subject struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Terms       []string `json:"terms,omitempty"`
	// Params have listed values. Those that a question names are in Query.Values.
	Params []Parameter `json:"params,omitempty"`
}
