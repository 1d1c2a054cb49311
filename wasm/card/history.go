package card

// KindHistory is the kind of HistoryPage.
const KindHistory Kind = "history"

// KindAnswer is the Report that says how a question was understood.
const KindAnswer Kind = "answer"

// HistoryFilter selects actions, in the words that people type. Its fields
// combine, and an empty one selects all.
type HistoryFilter struct {
	// Text is searched for in titles, names, objectives, errors and reasons.
	Text string `json:"text,omitempty"`
	// Target is a file, or a parameter's value.
	Target     string `json:"target,omitempty"`
	Capability string `json:"capability,omitempty"`
	Requester  string `json:"requester,omitempty"`
	Decider    string `json:"decider,omitempty"`
	// Outcome is a Standing.
	Outcome string `json:"outcome,omitempty"`
	// Since and Until are times such as "yesterday", "monday", "3h", "14:30" or
	// "2026-03-14". Until includes the whole of the day or month that it names.
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"`
	// Changes leaves out the actions that only read.
	Changes bool `json:"changes,omitempty"`
	// Limit is the size of a page: 50 unless it is set, and at most 200.
	Limit int `json:"limit,omitempty"`
}

// HistoryPage is a page of the actions that match a filter or a question, the latest first.
type HistoryPage struct {
	Header
	Rows  []HistoryRow `json:"rows"`
	Total int          `json:"total"`
	// Cursor asks for the next page of a history request.
	Cursor string `json:"cursor,omitempty"`
}

// HistoryRow is one action. An observer gets its id, capability, state, outcome
// and times, with the capability as its title. Times are RFC 3339.
type HistoryRow struct {
	ID         string  `json:"id"`
	Title      string  `json:"title"`
	Capability string  `json:"capability"`
	Requester  string  `json:"requester,omitempty"`
	Objective  string  `json:"objective,omitempty"`
	State      State   `json:"state"`
	Outcome    Outcome `json:"outcome,omitempty"`
	// Status is the state in words, and Tone how it should draw the eye.
	Status string `json:"status"`
	Tone   Tone   `json:"tone,omitempty"`
	// Error says why it failed; Reason, why it was declined.
	Error     string `json:"error,omitempty"`
	Reason    string `json:"reason,omitempty"`
	CreatedAt string `json:"created_at"`
	UpdatedAt string `json:"updated_at"`
	// Decider approved or declined it, from Device.
	Decider   string `json:"decider,omitempty"`
	Device    string `json:"device,omitempty"`
	DecidedAt string `json:"decided_at,omitempty"`
	Undoable  bool   `json:"undoable,omitempty"`
	UndoneBy  string `json:"undone_by,omitempty"`
	Pruned    bool   `json:"pruned,omitempty"`
}
