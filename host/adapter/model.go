package adapter

import "context"

// Model is a language model. It is given text and returns text: it has no tools.
type Model interface {
	// Name is shown beside what the model wrote.
	Name() string
	// Complete streams the answer, without its reasoning, to emit. An answer
	// that did not come to its end is an error.
	Complete(ctx context.Context, system, user string, emit func(text string)) error
}
