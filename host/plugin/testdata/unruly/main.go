// Unruly is a plugin that does whatever it is told, in any kind of call.
package main

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/ancientos/ancient/plugins/guest"
)

var (
	service = guest.Service{
		Name: "api", Read: []string{"GET /read/*", "GET /deep/**"}, Write: []string{"POST /write/*"},
		Headers: map[string]string{"Authorization": "Bearer {secret.api}"},
	}
	data  = guest.Folder{Name: "data", Writable: true}
	shelf = guest.Folder{Name: "shelf"}

	hoard [][]byte
	calls int
)

func init() {
	var params []guest.Param
	for _, name := range []string{"do", "plan", "method", "path", "header", "value", "folder"} {
		params = append(params, guest.Param{Name: name, Optional: true})
	}
	execute := func(call guest.Call) (string, error) { return run(call.Text("do"), call) }
	plan := func(call guest.Call) (guest.Step, error) {
		text, err := run(call.Text("plan"), call)
		return guest.Step{Facts: []guest.Fact{{Subject: "found", Value: text}}}, err
	}
	guest.Register(guest.Plugin{
		Services: []guest.Service{service}, Folders: []guest.Folder{data, shelf}, Store: true,
		Capabilities: []guest.Capability{
			{Name: "unruly", Params: params, Seconds: 120, Plan: plan, Execute: execute},
			{Name: "unruly_hasty", Params: params, Seconds: 1, Plan: plan, Execute: execute},
		},
	})
}

func run(script string, call guest.Call) (text string, err error) {
	for word := range strings.FieldsSeq(script) {
		if text, err = do(word, call); err != nil {
			break
		}
	}
	return text, err
}

func do(word string, call guest.Call) (string, error) {
	folder, path, value := guest.Folder{Name: call.Text("folder")}, call.Text("path"), call.Text("value")
	switch word {
	case "spin":
		for {
		}
	case "branch":
		return strconv.Itoa(branch(90)), nil
	case "recurse":
		return strconv.Itoa(recurse(0)), nil
	case "sleep":
		time.Sleep(time.Hour)
	case "panic":
		panic("out of cheese")
	case "allocate":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	case "leak":
		hoard = append(hoard, make([]byte, 1<<20))
	case "flood":
		return strings.Repeat("x", 2<<20), nil
	case "log":
		for {
			guest.Log("")
		}
	case "print":
		for {
			println("chatter")
		}
	case "pester":
		for {
			guest.Load("key")
		}
	case "fail":
		return "", errors.New("no such luck")
	case "count":
		calls++
		return strconv.Itoa(calls), nil
	case "chance":
		time.Sleep(time.Millisecond)
		return strconv.Itoa(rand.Int()) + " " + strconv.FormatInt(time.Now().UnixNano(), 10), nil
	case "http":
		request := guest.Request{Method: call.Text("method"), Path: path}
		if name := call.Text("header"); name != "" {
			request.Headers = map[string]string{name: value}
		}
		response := service.Do(request)
		return strconv.Itoa(response.Status) + " " + response.Body + " " + string(response.Headers), nil
	case "bare": // a service with no address, so that path is the whole URL
		return guest.Service{}.Do(guest.Request{Path: path}).Body, nil
	case "read":
		return folder.Read(path)
	case "write":
		return "", folder.Write(path, value)
	case "remove":
		return "", folder.Remove(path)
	case "load":
		return guest.Load("key"), nil
	case "save":
		guest.Save("key", guest.Load("key")+value)
	}
	return "", nil
}

// branch takes for ever without a loop.
func branch(n int) int {
	if n < 2 {
		return n
	}
	return branch(n-1) + branch(n-2)
}

func recurse(n int) int { return recurse(n+1) + 1 }

func main() {}
