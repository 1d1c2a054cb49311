package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/plugins/guest"
)

// openTasks returns those of the call's note, or of all notes if it names none.
func openTasks(call guest.Call) (tasks []task, unread []string, err error) {
	collect := func(n *note) {
		tasks = append(tasks, slices.DeleteFunc(n.tasks(), func(t task) bool { return !t.open })...)
	}
	if call.Text("note") == "" {
		unread = walk(".", collect)
		return tasks, unread, nil
	}
	n, err := open(call.Text("note"))
	if err == nil {
		collect(n)
	}
	return tasks, nil, err
}

func readOpenTasks(call guest.Call) (guest.Reading, error) {
	tasks, unread, err := openTasks(call)
	rows := make([]guest.Row, len(tasks))
	for i, t := range tasks {
		rows[i] = guest.Row{Label: t.note.path, Value: t.text}
	}
	return reading("Open tasks", rows, unread), err
}

func folded(text string) string {
	return strings.ToLower(strings.TrimRight(strings.Join(strings.Fields(text), " "), ".!"))
}

// choose returns the task that has exactly these words, or else the only one that holds them.
func choose(tasks []task, words string) (task, error) {
	wanted := folded(words)
	tasks = slices.DeleteFunc(tasks, func(t task) bool { return wanted == "" || !strings.Contains(folded(t.text), wanted) })
	if inexact := func(t task) bool { return folded(t.text) != wanted }; len(slices.DeleteFunc(slices.Clone(tasks), inexact)) > 0 {
		tasks = slices.DeleteFunc(tasks, inexact)
	}
	tasks = slices.CompactFunc(tasks, func(a, b task) bool { return a.note == b.note && a.text == b.text })
	switch len(tasks) {
	case 0:
		return task{}, errors.New("no open task has the words “" + words + "”")
	case 1:
		return tasks[0], nil
	}
	var some []string
	for _, t := range tasks[:min(len(tasks), 5)] {
		some = append(some, "“"+t.text+"” in "+t.note.path)
	}
	return task{}, errors.New(strconv.Itoa(len(tasks)) + " open tasks have those words: " + strings.Join(some, ", "))
}

// copies returns the note's tasks with some text, open and ticked.
func (n *note) copies(text string) (open, ticked []task) {
	for _, t := range n.tasks() {
		if t.text == text && t.open {
			open = append(open, t)
		} else if t.text == text {
			ticked = append(ticked, t)
		}
	}
	return open, ticked
}

func planCompletion(call guest.Call) (guest.Step, error) {
	tasks, _, err := openTasks(call)
	if err != nil {
		return guest.Step{}, err
	}
	t, err := choose(tasks, call.Text("text"))
	if err != nil {
		return guest.Step{}, err
	}
	_, ticked := t.note.copies(t.text)
	return guest.Step{
		Summary: "Tick a task in " + t.note.path,
		Facts: []guest.Fact{
			{Subject: "note", Value: t.note.path},
			{Subject: "task", Value: t.text},
			{Subject: "copies already ticked", Value: strconv.Itoa(len(ticked))},
		},
		Targets: []string{t.note.path},
		Diff:    "-[ ] " + t.text + "\n+[x] " + t.text + "\n",
		Undo:    "Clear the box in " + t.note.path + ".",
	}, nil
}

func complete(call guest.Call) (string, error) {
	n, err := open(call.Fact("note"))
	if err != nil {
		return "", err
	}
	tasks, _ := n.copies(call.Fact("task"))
	if len(tasks) == 0 {
		return "", errors.New("the task is no longer open in " + n.path)
	}
	t := tasks[0]
	if err := folder.Write(n.path, n.content[:t.mark]+"x"+n.content[t.mark+1:]); err != nil {
		return "", err
	}
	return "Ticked “" + t.text + "” in " + n.path + ".", nil
}

func observeCompletion(call guest.Call) (guest.Finding, error) {
	n, err := open(call.Fact("note"))
	if err != nil {
		return guest.Finding{}, err
	}
	if _, ticked := n.copies(call.Fact("task")); len(ticked) > guest.JSON(call.Fact("copies already ticked")).Int() {
		return guest.Finding{Status: guest.Done, Detail: "the task is ticked in " + n.path}, nil
	}
	return guest.Finding{Status: guest.Absent, Detail: "the task is not ticked in " + n.path}, nil
}
