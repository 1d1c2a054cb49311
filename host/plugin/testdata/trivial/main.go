// Trivial is the plugin that the benchmarks call.
package main

import "github.com/ancientos/ancient/plugins/guest"

func init() {
	name := []guest.Param{{Name: "name"}}
	guest.Register(guest.Plugin{
		Capabilities: []guest.Capability{{
			Name: "greet", Params: name, Phrases: []string{"greet {name}"},
			Execute: func(call guest.Call) (string, error) { return "Hello, " + call.Text("name"), nil },
		}},
		Reads: []guest.Read{{
			Name: "greeting", Params: name,
			Read: func(call guest.Call) (guest.Reading, error) {
				return guest.Reading{Summary: "Hello, " + call.Text("name")}, nil
			},
		}},
	})
}

func main() {}
