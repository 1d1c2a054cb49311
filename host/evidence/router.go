package evidence

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"

	"github.com/ancientos/ancient/host/sandbox"
	"github.com/ancientos/ancient/wasm/card"
)

// routeRequest is one line to the router. The first carries the module.
type routeRequest struct {
	Module     []byte          `json:"module,omitempty"`
	Vocabulary card.Vocabulary `json:"vocabulary"`
	Context    *card.Context   `json:"context,omitempty"`
	Text       string          `json:"text"`
}

type routeAnswer struct {
	Route card.Route `json:"route"`
	Error string     `json:"error,omitempty"`
}

// ServeRouter routes texts in a recorded core until in ends. It runs in a
// process of its own, since a module that never returns cannot be stopped otherwise.
func ServeRouter(ctx context.Context, in io.Reader, out io.Writer) error {
	var core *sandbox.Core
	for requests := json.NewDecoder(in); requests.More(); {
		var request routeRequest
		var answer routeAnswer
		err := requests.Decode(&request)
		if err == nil && core == nil {
			core, err = sandbox.Load(ctx, request.Module, "")
		}
		if err == nil {
			core.SetVocabulary(request.Vocabulary)
			answer.Route, err = core.Read(request.Text, request.Context)
		}
		if err != nil {
			answer.Error = err.Error()
		}
		if err := errors.Join(err, json.NewEncoder(out).Encode(answer)); err != nil {
			return err
		}
	}
	return nil
}

// router is the other end of ServeRouter.
type router struct {
	process  *exec.Cmd
	requests *json.Encoder
	answers  *json.Decoder
	module   []byte // until it has been sent
	// failure ends the router for good, so that a bad module takes its time only once.
	failure error
}

func startRouter(process *exec.Cmd, module []byte) (*router, error) {
	in, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &router{process: process, requests: json.NewEncoder(in), answers: json.NewDecoder(out), module: module}, process.Start()
}

func (r *router) read(ctx context.Context, vocabulary card.Vocabulary, text string, given *card.Context) (card.Route, error) {
	if r.failure != nil {
		return card.Route{}, r.failure
	}
	defer context.AfterFunc(ctx, r.kill)()
	var answer routeAnswer
	err := r.requests.Encode(routeRequest{r.module, vocabulary, given, text})
	if r.module = nil; err == nil {
		err = r.answers.Decode(&answer)
	}
	switch {
	case ctx.Err() != nil:
		r.failure = fmt.Errorf("the core was stopped: %w", context.Cause(ctx))
	case err != nil:
		r.failure = fmt.Errorf("the core's process was lost: %w", err)
	case answer.Error != "":
		r.failure = errors.New(card.Clip(answer.Error, 500))
	}
	return answer.Route, r.failure
}

func (r *router) kill() { _ = r.process.Process.Kill() } // fails only if it has gone already

func (r *router) close() {
	r.kill()
	_ = r.process.Wait() // it was killed
}
