package counsel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// ErrNoProposal means that the model found no registered capability for a
// request. Any other error of Propose is a failure of the model.
var ErrNoProposal = errors.New("the model proposed no registered capability")

const (
	maxRequest = 2000
	maxReply   = 16 << 10
)

const proposalRules = `You match an operator's request to one capability of the list below. You run nothing: the operator will review your proposal.
Reply with one JSON object and nothing else: {"capability": "NAME", "params": {"PARAMETER": VALUE}}
Take the values from the request and invent none. A parameter marked ? may be left out.
If no single capability does what is asked, or a value is lacking, reply {"capability": null}

Capabilities:
`

// Proposal is a model's guess. It carries no authority: its parameters still
// have to pass the schema, and it has to go to Lich whatever the capability's mode.
type Proposal struct {
	Capability string `json:"capability"`
	// Params is a JSON object.
	Params json.RawMessage `json:"params"`
}

// Propose asks the model which of the capabilities the request means.
func Propose(ctx context.Context, model adapter.Model, request string, capabilities []card.Capability) (Proposal, error) {
	if len(request) > maxRequest {
		return Proposal{}, fmt.Errorf("%w: the request is longer than %d bytes", ErrNoProposal, maxRequest)
	}
	menu, offered := shortlist(request, capabilities)
	if len(offered) == 0 {
		return Proposal{}, ErrNoProposal
	}
	reply, err := collect(ctx, model, proposalRules+menu, request)
	if err != nil {
		return Proposal{}, err
	}
	proposal, err := parseProposal(reply)
	if err == nil && !slices.Contains(offered, proposal.Capability) {
		return Proposal{}, ErrNoProposal
	}
	return proposal, err
}

func collect(ctx context.Context, model adapter.Model, system, user string) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var reply strings.Builder
	tooLong := false
	err := model.Complete(ctx, system, user, func(chunk string) {
		if tooLong = tooLong || reply.Len()+len(chunk) > maxReply; tooLong {
			cancel()
			return
		}
		reply.WriteString(chunk)
	})
	if tooLong {
		return "", fmt.Errorf("the model's reply is longer than %d bytes, which no proposal is", maxReply)
	}
	return reply.String(), err
}

// parseProposal finds the one JSON object of a reply, which small models wrap
// in prose or a code fence. Its errors quote nothing, as the reply is unfiltered.
func parseProposal(reply string) (Proposal, error) {
	start, end := strings.Index(reply, "{"), strings.LastIndex(reply, "}")
	var proposal Proposal
	if start < 0 || end < start || json.Unmarshal([]byte(reply[start:end+1]), &proposal) != nil {
		return Proposal{}, errors.New("the model's reply is not one proposal in JSON")
	}
	if len(proposal.Params) == 0 || string(proposal.Params) == "null" {
		proposal.Params = json.RawMessage("{}")
	}
	if proposal.Params[0] != '{' {
		return Proposal{}, errors.New("the parameters of the model's proposal are not a JSON object")
	}
	// Parameters are shown, in a review or in the reason for there being none.
	var params any
	if json.Unmarshal(proposal.Params, &params) != nil || hasTrigger(fmt.Sprint(params)) {
		return Proposal{}, errors.New("the model's proposal holds a command, and is withheld")
	}
	return proposal, nil
}
