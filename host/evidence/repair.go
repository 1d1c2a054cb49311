package evidence

import "github.com/ancientos/ancient/host/zeus"

// Repair is what accepting a break, or restoring a backup, did. It is the value
// of the record of either.
type Repair struct {
	// Problem is the break.
	Problem string `json:"problem,omitempty"`
	// Kept records stay as they were, of the Had that the log is known to have had.
	Kept int64 `json:"kept"`
	Had  int64 `json:"had"`
	// Proved says that a checkpoint vouches for the kept records.
	Proved bool `json:"proved"`
	// Removed are the kept records whose content was damaged or missing.
	zeus.Removal
	// Checkpoint is the one that the home had, and Folder where its store now lies.
	Checkpoint string `json:"checkpoint,omitempty"`
	Folder     string `json:"folder,omitempty"`
	NewKey     bool   `json:"new_key,omitempty"`

	// Voided are the actions that waited, and Halted those that were executing.
	Voided []string `json:"voided,omitempty"`
	Halted []string `json:"halted,omitempty"`
	// Carried counts the ended actions of which only the last state was kept.
	Carried int `json:"carried,omitempty"`
	// Revoked and Live are tokens and grants.
	Revoked []string `json:"revoked,omitempty"`
	Live    []string `json:"live,omitempty"`
}
