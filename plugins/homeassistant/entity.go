package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/plugins/guest"
)

type entity struct {
	id, state  string
	attributes guest.JSON
}

func parseEntity(object guest.JSON) entity {
	return entity{id: object.Get("entity_id").Text(), state: object.Get("state").Text(), attributes: object.Get("attributes")}
}

func (e entity) name() string {
	if name := e.attributes.Get("friendly_name").Text(); name != "" {
		return name
	}
	return e.id
}

func (e entity) domain() string {
	domain, _, _ := strings.Cut(e.id, ".")
	return domain
}

func (e entity) reading() string {
	return strings.TrimSpace(e.state + " " + e.attributes.Get("unit_of_measurement").Text())
}

// isOn allows for devices that name what they are doing, such as "heat" or "playing".
func (e entity) isOn() bool { return e.state != "off" && e.state != "standby" }

func (e entity) reachable() bool { return e.state != "unavailable" && e.state != "unknown" }

// members returns those entities of a group that can be switched, in order.
func (e entity) members() (ids []string) {
	for _, item := range e.attributes.Get("entity_id").Items() {
		if member := (entity{id: item.Text()}); slices.Contains(switchable, member.domain()) {
			ids = append(ids, member.id)
		}
	}
	slices.Sort(ids)
	return ids
}

func fetch(id string) (entity, error) {
	object, err := home.Call("GET", "/api/states/"+guest.Escape(id), "")
	return parseEntity(object), err
}

func fetchAll() (entities []entity, err error) {
	list, err := home.Call("GET", "/api/states", "")
	if err == nil && !strings.HasPrefix(list.Text(), "[") {
		err = errors.New("the granted address does not answer as Home Assistant does")
	}
	for _, object := range list.Items() {
		entities = append(entities, parseEntity(object))
	}
	return entities, err
}

func folded(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(name), " ")), "the ")
}

// isCalled takes an id, a name, or a name with its kind: "movie night scene".
func (e entity) isCalled(wanted string) bool {
	name := folded(e.name())
	switch domain := e.domain(); domain {
	case "scene", "script", "group":
		if wanted == name+" "+domain || wanted == domain+" "+name {
			return true
		}
	}
	return wanted == e.id || wanted == name
}

// find returns the one entity with an id or a whole name, in some domains or,
// given none, in any. It never guesses.
func find(words string, domains ...string) (entity, error) {
	entities, err := fetchAll()
	if err != nil {
		return entity{}, err
	}
	wanted := folded(words)
	entities = slices.DeleteFunc(entities, func(e entity) bool {
		return len(domains) > 0 && !slices.Contains(domains, e.domain()) || !e.isCalled(wanted)
	})
	switch len(entities) {
	case 0:
		return entity{}, errors.New("nothing suitable in Home Assistant is called “" + words + "”")
	case 1:
		return entities[0], nil
	}
	var ids []string
	for _, e := range entities {
		ids = append(ids, e.id)
	}
	return entity{}, errors.New("“" + words + "” could be " + strings.Join(ids, " or ") + ": give the id")
}

// planDescription finds the entity, so that the action's evidence holds no other.
func planDescription(call guest.Call) (guest.Step, error) {
	e, err := find(call.Text("entity"))
	return guest.Step{Summary: "Get the state of " + e.name(), Facts: []guest.Fact{{Subject: "entity", Value: e.id}}}, err
}

func describeEntity(call guest.Call) (string, error) {
	e, err := fetch(call.Fact("entity"))
	if err != nil {
		return "", err
	}
	text := e.name() + " (" + e.id + ") is " + e.reading()
	for name, value := range e.attributes.Members {
		// A camera's attributes hold the key to its stream.
		if line := name + ": " + value.Text(); !strings.Contains(line, "token") {
			text += "\n" + line
		}
	}
	return text, nil
}

func readStates(call guest.Call) (reading guest.Reading, err error) {
	entities, err := fetchAll()
	prefix := call.Text("prefix")
	slices.SortFunc(entities, func(a, b entity) int { return strings.Compare(a.id, b.id) })
	for _, e := range entities {
		if strings.HasPrefix(e.id, prefix) {
			reading.Rows = append(reading.Rows, guest.Row{Label: e.name(), Value: e.reading()})
		}
	}
	reading.Summary = "Entities in Home Assistant: " + strconv.Itoa(len(reading.Rows)) + "."
	return reading, err
}
