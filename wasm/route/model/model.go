// Package model holds linear classifiers over hashed features, with one byte for
// each weight, and the one among them that picks an intent. build/train writes the weights.
package model

import (
	_ "embed" // the weights

	"github.com/ancientos/ancient/wasm/card"
)

// Classes is how many intents the model tells apart. The two Lich intents are
// not among them: only the grammar decides those.
const Classes = 16

// Intents lists the classes in the order of their weights.
var Intents = [Classes]card.Intent{
	card.OperationalAwareness, card.CoordinationAwareness, card.TopologyInspection, card.ReplayInspection,
	card.CapabilityInspection, card.GovernanceInspection, card.WorkflowStateAnalysis,
	card.CoordinationProposalReview, card.ConstitutionalInspection, card.PendingApprovals, card.AdvisorySynthesis,
	card.ExecutionRequest, card.MutationRequest, card.DangerousMutationRequest,
	card.ConversationalAssent, card.Unknown,
}

// Positions in Intents. The questions come before Execution.
const (
	Advisory = iota + 10
	Execution
	Mutation
	Dangerous
	Assent
	Unknown
)

//go:embed weights.bin
var weights string

// Intent is the classifier of intents.
var Intent = Table(weights)
