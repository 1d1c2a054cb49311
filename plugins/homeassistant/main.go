// Homeassistant is a plugin that reads Home Assistant's states, calls its
// services, and then looks whether the state has followed.
package main

import "github.com/ancientos/ancient/plugins/guest"

var home = guest.Service{
	Name:    "home",
	Why:     "Your Home Assistant, such as http://192.168.1.5:8123; the secret is a long-lived access token from your profile there",
	Read:    []string{"GET /api/states", "GET /api/states/*", "GET /api/services"},
	Write:   []string{"POST /api/services/*/*"},
	Headers: map[string]string{"Authorization": "Bearer {secret.home_assistant}"},
}

var entityParam = guest.Param{Name: "entity", Description: `An id such as light.desk, or a name such as "desk lamp"`}

// callSeconds is the time limit of each call, which has to exceed settleTime.
const callSeconds = 60

func switchTo(state string, phrases ...string) guest.Capability {
	return guest.Capability{
		Name: "homeassistant_turn_" + state, Description: "Turn " + state + " a light, switch, group, scene, script or other device",
		Phrases: append(phrases, "turn "+state+" {entity}", "turn {entity} "+state),
		Seconds: callSeconds,
		Params:  []guest.Param{entityParam},
		Plan:    func(call guest.Call) (guest.Step, error) { return planSwitch(call, state) },
		Execute: callService,
		Observe: func(call guest.Call) (guest.Finding, error) { return observeSwitch(call, state) },
	}
}

func init() {
	guest.Register(guest.Plugin{
		Description: "Home Assistant",
		Services:    []guest.Service{home},
		Capabilities: []guest.Capability{
			switchTo("on", "activate {entity}"),
			switchTo("off"),
			{
				Name: "homeassistant_call", Description: "Call a Home Assistant service on one entity",
				Params: []guest.Param{
					{Name: "service", Schema: `{"type": "string", "pattern": "^[a-z0-9_]+\\.[a-z0-9_]+$", "description": "Such as cover.close_cover"}`},
					entityParam,
					{Name: "data", Type: "object", Description: "The service's other fields", Optional: true},
					{Name: "expect", Description: "The state that shows that it worked", Optional: true},
				},
				Seconds: callSeconds, Plan: planCall, Execute: callService, Observe: observeCall,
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
