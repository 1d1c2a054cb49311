package app

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

// schema makes each parameter required, unless it has a default or optional = true.
// order holds the names as the file declares them.
func (tables paramTables) schema(o rubick.Override, order []string) (*jsonschema.Schema, error) {
	properties, required := map[string]*jsonschema.Schema{}, []string(nil)
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		property, err := parameterSchema(tables[name])
		if err != nil {
			return nil, fmt.Errorf("params.%s: %w", name, err)
		}
		if tables[name]["optional"] != true && property.Default == nil {
			required = append(required, name)
		}
		properties[name] = property
	}
	used := slices.Clone(o.Verbatim)
	for _, phrase := range o.Phrases {
		names, _ := route.Placeholders(phrase) // override has checked it
		used = append(used, names...)
	}
	schema := rubick.ClosedSchema(properties, required)
	schema.PropertyOrder = order
	return schema, tables.declare(used)
}

func parameterSchema(table map[string]any) (*jsonschema.Schema, error) {
	schema, simple := simpleSchema(table)
	if !simple {
		schema = new(jsonschema.Schema)
		encoded, err := json.Marshal(table)
		if err == nil {
			err = json.Unmarshal(encoded, schema)
		}
		if err == nil {
			_, err = schema.Resolve(nil)
		}
		if err != nil {
			return nil, fmt.Errorf("it is not a JSON Schema: %w", err)
		}
	}
	delete(schema.Extra, "optional")
	for keyword := range schema.Extra { // a misspelt constraint would otherwise constrain nothing
		return nil, fmt.Errorf("%q is not a JSON Schema keyword", keyword)
	}
	if !slices.Contains([]string{"", "string", "integer", "number", "boolean", "array", "object"}, schema.Type) {
		return nil, fmt.Errorf("the type is string, integer, number, boolean, array or object, not %q", schema.Type)
	}
	return schema, nil
}

// simpleSchema reads a table that has only the commonest keywords. The general
// way, through JSON and reflection, would dominate the start of a large home.
func simpleSchema(table map[string]any) (schema *jsonschema.Schema, ok bool) {
	schema = new(jsonschema.Schema)
	for keyword, value := range table {
		whole, isWhole := value.(int64)
		switch keyword {
		case "type":
			schema.Type, ok = value.(string)
		case "description":
			schema.Description, ok = value.(string)
		case "optional":
			_, ok = value.(bool)
		case "minimum":
			schema.Minimum, ok = new(float64(whole)), isWhole
		case "maximum":
			schema.Maximum, ok = new(float64(whole)), isWhole
		case "enum":
			schema.Enum, ok = value.([]any)
			ok = ok && !slices.ContainsFunc(schema.Enum, func(choice any) bool { _, text := choice.(string); return !text })
		default:
			ok = false
		}
		if !ok {
			return nil, false
		}
	}
	return schema, true
}

func (tables paramTables) declare(used []string) error {
	for _, name := range used {
		if _, declared := tables[name]; !declared {
			return fmt.Errorf(`{%s} is not a declared parameter: add params.%[1]s = { type = "string" }`, name)
		}
	}
	return nil
}

// listed names the parameters whose every value the operator wrote.
func (tables paramTables) listed() (names []string) {
	for name, table := range tables {
		if table["enum"] != nil || table["const"] != nil {
			names = append(names, name)
		}
	}
	return names
}

// textDefaults returns the defaults that are text, by parameter.
func (tables paramTables) textDefaults() map[string]string {
	defaults := map[string]string{}
	for name, table := range tables {
		if text, ok := table["default"].(string); ok {
			defaults[name] = text
		}
	}
	return defaults
}

// choices returns an observation's parameters, each of which must list its values.
func (tables paramTables) choices(order []string) (params []card.Parameter, err error) {
	for _, name := range order {
		schema, err := parameterSchema(tables[name])
		if err != nil {
			return nil, fmt.Errorf("params.%s: %w", name, err)
		}
		if len(schema.Enum) == 0 {
			return nil, fmt.Errorf(`params.%s: a question chooses only among listed values: add enum = ["a", "b"]`, name)
		}
		param := card.Parameter{Name: name, Description: schema.Description, Type: card.TextValue, Required: true}
		for _, value := range schema.Enum {
			param.Values = append(param.Values, fmt.Sprint(value))
		}
		params = append(params, param)
	}
	return params, nil
}
