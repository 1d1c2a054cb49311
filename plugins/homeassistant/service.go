package main

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/plugins/guest"
)

var (
	switchable = []string{"light", "switch", "fan", "input_boolean", "media_player", "climate", "humidifier", "remote", "siren"}
	moving     = []string{"opening", "closing", "locking", "unlocking", "arming", "disarming", "returning"}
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
	e, err := find(call.Text("entity"), switchable...)
	if err != nil {
		return guest.Step{}, err
	}
	return step("Turn "+state, e.domain()+".turn_"+state, e)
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
	return step("Call "+call.Text("service")+" on", call.Text("service"), e)
}

func callService(call guest.Call) (string, error) {
	fields := []any{"entity_id", call.Fact("entity")}
	for field, value := range call.Params.Get("data").Members {
		fields = append(fields, field, value)
	}
	path := "/api/services/" + strings.Replace(call.Fact("service"), ".", "/", 1)
	if _, err := home.Call("POST", path, guest.Object(fields...)); err != nil {
		return "", err
	}
	return "Home Assistant accepted " + call.Fact("service") + " for " + call.Fact("entity") + ".", nil
}

func observeCall(call guest.Call) (guest.Finding, error) {
	if expected := call.Text("expect"); expected != "" {
		return await(call, func(e entity) bool { return strings.EqualFold(e.state, expected) })
	}
	e, err := fetch(call.Fact("entity"))
	return finding(guest.Unknown, e), err
}

// await gives a device about six seconds to report its new state, and one that
// says that it is moving as long as it needs.
func await(call guest.Call, arrived func(entity) bool) (guest.Finding, error) {
	for pause := 100 * time.Millisecond; ; pause *= 2 {
		e, err := fetch(call.Fact("entity"))
		switch late := pause > 4*time.Second; {
		case err != nil:
			return guest.Finding{}, err
		case e.reachable() && arrived(e):
			return finding(guest.Done, e), nil
		case slices.Contains(moving, e.state):
			return finding(guest.Underway, e), nil
		case late && !e.reachable():
			return finding(guest.Unknown, e), nil
		case late:
			return finding(guest.Absent, e), nil
		}
		time.Sleep(pause)
	}
}

func finding(status guest.Status, e entity) guest.Finding {
	return guest.Finding{Status: status, Detail: e.name() + " is " + e.reading()}
}
