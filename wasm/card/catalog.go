package card

// Catalog is everything that the viewer can request, for forms, completion and
// tool lists, with the vocabulary that makes a local core route as the host does.
type Catalog struct {
	Header
	Capabilities []Capability `json:"capabilities"`
	Plugins      []Plugin     `json:"plugins,omitempty"`
	Vocabulary   Vocabulary   `json:"vocabulary"`
}

// Capability is one record of the registry.
type Capability struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Adapter is empty for a record that nothing implements.
	Adapter    string   `json:"adapter"`
	Provider   string   `json:"provider,omitempty"`
	Mode       Mode     `json:"authority_mode"`
	ReadOnly   bool     `json:"read_only,omitempty"`
	Release    bool     `json:"release,omitempty"`
	PlanReview bool     `json:"plan_review,omitempty"`
	Phrases    []string `json:"phrases,omitempty"`
	// Schema is the JSON Schema of the parameters, as JSON text.
	Schema string `json:"schema,omitempty"`
	// Missing and Remediation are set while the capability is unavailable.
	Missing     string `json:"missing,omitempty"`
	Remediation string `json:"remediation,omitempty"`
}

// Plugin is one file of the plugins folder.
type Plugin struct {
	Name         string   `json:"name"`
	Description  string   `json:"description,omitempty"`
	Hash         string   `json:"hash,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
	Grants       []Grant  `json:"grants,omitempty"`
	Problem      string   `json:"problem,omitempty"`
	// GrantCommand grants what it asks for. It is set while that is lacking.
	GrantCommand string `json:"grant_command,omitempty"`
}

// Grant is one access that a plugin asks for.
type Grant struct {
	Access  string `json:"access"`
	Granted bool   `json:"granted"`
}

// Timeline is a page of the evidence log, newest first.
type Timeline struct {
	Header
	Size    int64    `json:"size"`
	Records []Record `json:"records"`
	Cursor  string   `json:"cursor,omitempty"`
}

// Record is one entry of the evidence log.
type Record struct {
	Index   int64  `json:"index"`
	At      string `json:"at"`
	Kind    string `json:"kind"`
	Subject string `json:"subject,omitempty"`
	Summary string `json:"summary"`
	Hash    string `json:"hash,omitempty"`
}

// Consistency lets a client replace the checkpoint that it kept, once it has verified the proof.
type Consistency struct {
	Header
	// Checkpoint is the latest one.
	Checkpoint string `json:"checkpoint"`
	// Proof is the RFC 6962 consistency proof from the kept checkpoint to that
	// one, as hashes in base64. It is empty if they cover the same records.
	Proof []string `json:"proof"`
	// Problem says why there is no proof. The client must then keep what it has.
	Problem string `json:"problem,omitempty"`
}
