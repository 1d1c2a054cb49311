package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/google/jsonschema-go/jsonschema"
)

const maxSchemaDepth = 24

// reference ignores case, as encoding/json does.
var reference = regexp.MustCompile(`(?i)^\$(dynamic)?ref$`)

// Params is the JSON Schema of an entry's parameters. Once its manifest has
// been parsed, it describes an object and is safe for the host to evaluate.
type Params struct {
	Schema   *jsonschema.Schema
	resolved *jsonschema.Resolved
}

// UnmarshalJSON decodes a schema that has no references: a cycle of them would
// overflow the host's stack, and a chain of them takes exponential time.
func (p *Params) UnmarshalJSON(data []byte) error {
	var tree any
	if err := json.Unmarshal(data, &tree); err != nil {
		return err
	}
	if err := checkTree(tree, 0); err != nil {
		return err
	}
	return json.Unmarshal(data, &p.Schema)
}

func checkTree(tree any, depth int) error {
	if depth > maxSchemaDepth {
		return fmt.Errorf("a schema is nested more than %d deep", maxSchemaDepth)
	}
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			if err := checkTree(item, depth+1); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, value := range tree {
			if reference.MatchString(key) {
				return fmt.Errorf("a schema may not use %s: write the definition in its place", key)
			}
			if err := checkTree(value, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Params) resolve() (err error) {
	if p.Schema == nil {
		p.Schema = &jsonschema.Schema{Type: "object"}
	}
	if p.Schema.Type != "object" {
		return errors.New(`the schema must have "type": "object"`)
	}
	if p.Schema.AdditionalProperties == nil {
		p.Schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	p.resolved, err = p.Schema.Resolve(nil)
	return err
}

// Validate says what is wrong with a JSON object of arguments.
func (p *Params) Validate(arguments json.RawMessage) error {
	var value any
	if err := json.Unmarshal(arguments, &value); err != nil {
		return err
	}
	return p.resolved.Validate(value)
}
