package guest

import "errors"

// Handle answers one of the host's calls to the registered plugin. The exports
// call it, and so may a native test of code that needs no access.
func Handle(export string, input JSON) (string, error) {
	if export == "describe" {
		return string(registered.manifest()), nil
	}
	name := input.Get("name").Text()
	call := Call{Params: input.Get("params"), Action: input.Get("action").Text()}
	for _, fact := range input.Get("facts").Items() {
		call.Facts = append(call.Facts, Fact{fact.Get("subject").Text(), fact.Get("value").Text()})
	}
	for _, r := range registered.Reads {
		if export == "read" && r.Name == name && r.Read != nil {
			reading, err := r.Read(call)
			return string(Object("summary", reading.Summary, "rows", each(reading.Rows, Row.encode))), err
		}
	}
	for _, c := range registered.Capabilities {
		switch {
		case c.Name != name:
		case export == "plan" && c.Plan != nil:
			step, err := c.Plan(call)
			return string(step.encode()), err
		case export == "execute" && c.Execute != nil:
			return c.Execute(call)
		case export == "observe" && c.Observe != nil:
			finding, err := c.Observe(call)
			return string(Object("status", string(finding.Status), "detail", finding.Detail)), err
		}
	}
	return "", errors.New(name + " has no function for " + export)
}

func (p Plugin) manifest() JSON {
	return Object("ancient", 1, "description", p.Description,
		"capabilities", each(p.Capabilities, Capability.encode), "reads", each(p.Reads, Read.encode),
		"services", each(p.Services, Service.encode), "folders", each(p.Folders, Folder.encode), "store", p.Store)
}

func (c Capability) encode() JSON {
	var verbatim []string
	for _, p := range c.Params {
		if p.Verbatim {
			verbatim = append(verbatim, p.Name)
		}
	}
	return Object("name", c.Name, "description", c.Description, "params", schema(c.Params), "seconds", c.Seconds,
		"phrases", c.Phrases, "verbatim", verbatim, "plans", c.Plan != nil, "observes", c.Observe != nil)
}

func (r Read) encode() JSON {
	return Object("name", r.Name, "description", r.Description, "params", schema(r.Params), "terms", r.Terms)
}

func schema(params []Param) JSON {
	var properties []any
	var required []string
	for _, p := range params {
		properties = append(properties, p.Name, p.encode())
		if !p.Optional {
			required = append(required, p.Name)
		}
	}
	return Object("type", "object", "properties", Object(properties...), "required", required)
}

func (p Param) encode() JSON {
	if p.Schema != "" {
		return p.Schema
	}
	if p.Type == "" {
		p.Type = "string"
	}
	if len(p.Enum) > 0 {
		return Object("type", p.Type, "description", p.Description, "enum", p.Enum)
	}
	return Object("type", p.Type, "description", p.Description)
}

func (s Service) encode() JSON {
	return Object("name", s.Name, "why", s.Why, "url", s.URL, "read", s.Read, "write", s.Write, "headers", s.Headers, "query", s.Query)
}

func (f Folder) encode() JSON { return Object("name", f.Name, "why", f.Why, "write", f.Writable) }

func (s Step) encode() JSON {
	return Object("summary", s.Summary, "facts", each(s.Facts, Fact.encode), "effects", each(s.Effects, Fact.encode),
		"targets", s.Targets, "diff", s.Diff, "undo", s.Undo)
}

func (f Fact) encode() JSON { return Object("subject", f.Subject, "value", f.Value) }

func (r Row) encode() JSON { return Object("label", r.Label, "value", r.Value) }
