package main

import (
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/plugins/guest"
)

const (
	// settleTime is how long a device has to report its new state. Many are
	// polled, by default every 30 seconds.
	settleTime   = 35 * time.Second
	longestPause = 2 * time.Second
)

var moving = []string{"opening", "closing", "locking", "unlocking", "arming", "disarming", "returning"}

func observeSwitch(call guest.Call, state string) (guest.Finding, error) {
	id := call.Fact("entity")
	// A scene or a script has no lasting state that shows its work.
	if service := call.Fact("service"); service == "scene.turn_on" || service == "script.turn_on" {
		return guest.Finding{Status: guest.Unknown}, nil
	}
	arrived := func(e entity) bool { return e.reachable() && e.isOn() == (state == "on") }
	if call.Fact("members") == "" {
		return await(func() (entity, error) { return fetch(id) }, arrived)
	}
	// A group counts as on once any member is, so each member is looked at.
	return await(func() (entity, error) {
		entities, err := fetchAll()
		group := entity{id: id, state: "unavailable"}
		if i := slices.IndexFunc(entities, func(e entity) bool { return e.id == id }); i >= 0 {
			group = entities[i]
		}
		members := group.members()
		for _, e := range entities {
			if slices.Contains(members, e.id) && !arrived(e) {
				return e, err
			}
		}
		return group, err
	}, arrived)
}

func observeCall(call guest.Call) (guest.Finding, error) {
	look := func() (entity, error) { return fetch(call.Fact("entity")) }
	if expected := call.Text("expect"); expected != "" {
		return await(look, func(e entity) bool { return e.reachable() && strings.EqualFold(e.state, expected) })
	}
	e, err := look()
	return finding(guest.Unknown, e), err
}

// await gives a device settleTime, or as long as it says that it is moving.
func await(look func() (entity, error), arrived func(entity) bool) (guest.Finding, error) {
	start := time.Now()
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, longestPause) {
		e, err := look()
		switch late := time.Since(start) > settleTime; {
		case err != nil:
			return guest.Finding{}, err
		case arrived(e):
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
