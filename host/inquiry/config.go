package inquiry

// ConfigProblem says why the last edit of ancient.toml is not in force. It is empty if the edit is.
func (d *Desk) ConfigProblem() string { return d.sources.Runtime.Host().ConfigProblem }
