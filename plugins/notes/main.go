// Notes is a plugin that keeps notes and tasks in a folder of Markdown files,
// such as an Obsidian vault. It changes only the lines that it is asked to.
package main

import "github.com/ancientos/ancient/plugins/guest"

var folder = guest.Folder{Name: "notes", Why: "Your Markdown notes", Writable: true}

var (
	textParam  = guest.Param{Name: "text", Description: "The words", Verbatim: true}
	noteParam  = guest.Param{Name: "note", Description: `A note, such as "Projects/Garden"`, Optional: true}
	queryParam = guest.Param{Name: "query", Description: "The text to look for, in any letter case", Verbatim: true}
)

func init() {
	guest.Register(guest.Plugin{
		Description: "Notes and tasks in a Markdown folder",
		Folders:     []guest.Folder{folder},
		Capabilities: []guest.Capability{
			{
				Name: "notes_add_task", Description: "Add a task, to Tasks.md unless a note is named",
				Phrases: []string{"add task {text}", "add {text} to my tasks"},
				Params:  []guest.Param{textParam, noteParam},
				Plan:    taskAddition.plan, Execute: taskAddition.execute, Observe: taskAddition.observe,
			},
			{
				Name: "notes_complete_task", Description: "Tick the one open task that has these words",
				Phrases: []string{"complete task {text}", "tick off {text}"},
				Params:  []guest.Param{textParam, noteParam},
				Plan:    planCompletion, Execute: complete, Observe: observeCompletion,
			},
			{
				Name: "notes_append", Description: "Add text to the end of a note, Inbox.md unless one is named",
				Phrases: []string{"take a note: {text}", "jot down {text}"},
				Params:  []guest.Param{textParam, noteParam},
				Plan:    textAddition.plan, Execute: textAddition.execute, Observe: textAddition.observe,
			},
			{
				Name: "notes_search", Description: "Find the lines of any note that have some text",
				Phrases: []string{"search my notes for {query}"},
				Params:  []guest.Param{queryParam},
				Plan:    planSearch, Execute: executeSearch,
			},
		},
		Reads: []guest.Read{
			{
				Name: "open_tasks", Description: "The open tasks in my notes", Terms: []string{"tasks", "todo", "to-do"},
				Params: []guest.Param{noteParam}, Read: readOpenTasks,
			},
			{Name: "search", Description: "The lines of my notes that have some text", Params: []guest.Param{queryParam}, Read: search},
		},
	})
}

func main() {}
