package config

// The subjects of the evidence about ancient.toml.
const (
	// RecordSubject describes the file in force.
	RecordSubject = "config"
	// AcceptedSubject holds the definitions that its overrides cover.
	AcceptedSubject = "accepted"
)
