package main

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/plugins/guest"
)

var (
	// switchable are the domains that have turn_on and turn_off, and a state that follows.
	switchable = []string{"light", "switch", "fan", "input_boolean", "media_player", "climate", "humidifier", "remote", "siren", "group"}
	// targetFields would widen a call past the entity that was reviewed.
	targetFields = []string{"entity_id", "device_id", "area_id", "floor_id", "label_id"}
)

// step pins the entity's id, so that renaming a device cannot redirect an approval.
func step(summary, service string, e entity) (guest.Step, error) {
	if e.state == "unavailable" {
		return guest.Step{}, errors.New(e.name() + " is unavailable in Home Assistant")
	}
	facts := []guest.Fact{{Subject: "entity", Value: e.id}, {Subject: "service", Value: service}}
	if strings.Contains(service, "toggle") {
		facts = append(facts, guest.Fact{Subject: "state of " + e.id, Value: e.state})
	}
	return guest.Step{Summary: summary + " " + e.name(), Facts: facts, Targets: []string{e.id}}, nil
}

func planSwitch(call guest.Call, state string) (guest.Step, error) {
	domains := append([]string{"script"}, switchable...)
	if state == "on" {
		domains = append(domains, "scene")
	}
	e, err := find(call.Text("entity"), domains...)
	if err != nil {
		return guest.Step{}, err
	}
	verb, service := "Turn "+state, e.domain()+".turn_"+state
	switch service {
	case "scene.turn_on":
		return step("Activate the scene", service, e)
	case "script.turn_on":
		return step("Run the script", service, e)
	case "script.turn_off":
		return step("Stop the script", service, e)
	}
	members := e.members()
	if e.domain() == "group" {
		if len(members) == 0 {
			return guest.Step{}, errors.New("the group " + e.name() + " has nothing that can be turned " + state)
		}
		service = "homeassistant.turn_" + state // the group domain has no such service
	}
	s, err := step(verb, service, e)
	if len(members) > 0 {
		s.Facts = append(s.Facts, guest.Fact{Subject: "members", Value: list(members)})
	}
	return s, err
}

// list keeps within the host's limit on the length of a fact. The digest pins the ids that it leaves out.
func list(ids []string) string {
	const most = 20
	if len(ids) <= most {
		return strings.Join(ids, ", ")
	}
	digest := sha256.Sum256([]byte(strings.Join(ids[most:], ",")))
	return strings.Join(ids[:most], ", ") + " and " + strconv.Itoa(len(ids)-most) + " more (digest " + hex.EncodeToString(digest[:8]) + ")"
}

func planCall(call guest.Call) (guest.Step, error) {
	for field := range call.Params.Get("data").Members {
		if slices.Contains(targetFields, field) {
			return guest.Step{}, errors.New("data may not hold " + field + ": name the target as entity")
		}
	}
	e, err := find(call.Text("entity"))
	if err != nil {
		return guest.Step{}, err
	}
	service := call.Text("service")
	responds, err := returnsData(service)
	if err != nil {
		return guest.Step{}, err
	}
	s, err := step("Call "+service+" on", service, e)
	if responds {
		s.Facts = append(s.Facts, guest.Fact{Subject: "returns data", Value: "yes"})
	}
	return s, err
}

// returnsData looks a service up, because Home Assistant refuses a call that
// lacks return_response where it is needed, or has it where it is not.
func returnsData(service string) (bool, error) {
	domains, err := home.Call("GET", "/api/services", "")
	if err != nil {
		return false, err
	}
	domain, name, _ := strings.Cut(service, ".")
	for _, listed := range domains.Items() {
		if listed.Get("domain").Text() != domain {
			continue
		}
		if description := listed.Get("services").Get(name); description != "" {
			return description.Get("response").Text() != "", nil
		}
	}
	return false, errors.New("there is no service " + service + " in Home Assistant")
}

func callService(call guest.Call) (string, error) {
	fields := []any{"entity_id", call.Fact("entity")}
	for field, value := range call.Params.Get("data").Members {
		fields = append(fields, field, value)
	}
	path := "/api/services/" + strings.Replace(call.Fact("service"), ".", "/", 1)
	if call.Fact("returns data") != "" {
		path += "?return_response"
	}
	reply, err := home.Call("POST", path, guest.Object(fields...))
	if err != nil {
		return "", err
	}
	if data := reply.Get("service_response").Text(); data != "" && data != "{}" {
		return data, nil
	}
	return "Home Assistant accepted " + call.Fact("service") + " for " + call.Fact("entity") + ".", nil
}
