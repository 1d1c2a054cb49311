// Homeassistant is a plugin that reads Home Assistant's states, calls its
// services, and then looks whether the state has followed.
package main

import "github.com/ancientos/ancient/plugins/guest"

var home = guest.Service{
	Name:    "home",
	Why:     "Your Home Assistant; the secret is a long-lived access token from your profile there",
	URL:     "http://homeassistant.local:8123",
	Read:    []string{"GET /api/states", "GET /api/states/*"},
	Write:   []string{"POST /api/services/*/*"},
	Headers: map[string]string{"Authorization": "Bearer {secret.home_assistant}"},
}

var entityParam = guest.Param{Name: "entity", Description: `An id such as light.desk, or a name such as "desk lamp"`}

func switchTo(state string) guest.Capability {
	return guest.Capability{
		Name: "homeassistant_turn_" + state, Description: "Turn " + state + " a light, switch or other device",
		Phrases: []string{"turn " + state + " {entity}", "turn {entity} " + state},
		Params:  []guest.Param{entityParam},
		Plan:    func(call guest.Call) (guest.Step, error) { return planSwitch(call, state) },
		Execute: callService,
		Observe: func(call guest.Call) (guest.Finding, error) {
			return await(call, func(e entity) bool { return e.isOn() == (state == "on") })
		},
	}
}

func init() {
	guest.Register(guest.Plugin{
		Description: "Home Assistant",
		Services:    []guest.Service{home},
		Capabilities: []guest.Capability{
			switchTo("on"),
			switchTo("off"),
			{
				Name: "homeassistant_call", Description: "Call a Home Assistant service on one entity",
				Params: []guest.Param{
					{Name: "service", Schema: `{"type": "string", "pattern": "^[a-z0-9_]+\\.[a-z0-9_]+$", "description": "Such as cover.close_cover"}`},
					entityParam,
					{Name: "data", Type: "object", Description: "The service's other fields", Optional: true},
					{Name: "expect", Description: "The state that shows that it worked", Optional: true},
				},
				Plan: planCall, Execute: callService, Observe: observeCall,
			},
			{
				Name: "homeassistant_state", Description: "Get the state and attributes of one entity",
				Params: []guest.Param{entityParam}, Plan: planDescription, Execute: describeEntity,
			},
		},
		Reads: []guest.Read{{
			Name: "states", Description: "The state of the devices at home", Terms: []string{"lights", "devices", "home assistant"},
			Params: []guest.Param{{Name: "prefix", Description: `Only the ids that begin so, such as "light."`, Optional: true}},
			Read:   readStates,
		}},
	})
}

func main() {}
