package main

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/plugins/guest"
)

// addition is a capability that puts lines at the end of a note. It pins how
// often they are there already, not the whole note: other edits do not void an
// approval, and one more copy shows that it ran.
type addition struct {
	what, standardNote string
	format             func(text string) string
}

var (
	taskAddition = addition{"a task", "Tasks", func(text string) string {
		return "- [ ] " + strings.Join(strings.Fields(text), " ")
	}}
	textAddition = addition{"text", "Inbox", func(text string) string {
		return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	}}
)

func (a addition) open(call guest.Call) (n *note, lines string, err error) {
	if strings.TrimSpace(call.Text("text")) == "" {
		return nil, "", errors.New("there is no text to add")
	}
	n, err = open(cmp.Or(call.Text("note"), a.standardNote))
	return n, a.format(call.Text("text")), err
}

func copiesOf(n *note, lines string) string {
	const most = 200
	return "copies of “" + strings.ToValidUTF8(lines[:min(len(lines), most)], "") + "” in " + n.path
}

func (a addition) plan(call guest.Call) (guest.Step, error) {
	n, lines, err := a.open(call)
	if err != nil {
		return guest.Step{}, err
	}
	copies := n.count(lines)
	return guest.Step{
		Summary: "Add " + a.what + " to the end of " + n.path,
		Facts:   []guest.Fact{{Subject: copiesOf(n, lines), Value: strconv.Itoa(copies)}},
		Effects: []guest.Fact{{Subject: copiesOf(n, lines), Value: strconv.Itoa(copies + 1)}},
		Targets: []string{n.path},
		Diff:    "+" + strings.ReplaceAll(lines, "\n", "\n+") + "\n",
		Undo:    "Delete the new lines from " + n.path + ".",
	}, nil
}

func (a addition) execute(call guest.Call) (string, error) {
	n, lines, err := a.open(call)
	if err != nil {
		return "", err
	}
	if err := folder.Write(n.path, n.with(lines)); err != nil {
		return "", err
	}
	return "Added " + a.what + " to " + n.path + ".", nil
}

func (a addition) observe(call guest.Call) (guest.Finding, error) {
	n, lines, err := a.open(call)
	if err != nil {
		return guest.Finding{}, err
	}
	if n.count(lines) > guest.JSON(call.Fact(copiesOf(n, lines))).Int() {
		return guest.Finding{Status: guest.Done, Detail: n.path + " has the new lines"}, nil
	}
	return guest.Finding{Status: guest.Absent, Detail: n.path + " does not have the new lines"}, nil
}
