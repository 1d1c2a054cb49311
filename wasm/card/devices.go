package card

// Devices lists the tokens of an operator, and of their agents and observers.
type Devices struct {
	Header
	Devices []Device `json:"devices"`
}

// Device is one token. Times are RFC 3339.
type Device struct {
	// Name is what a revoke request takes.
	Name      string `json:"name"`
	Principal string `json:"principal"`
	Role      Role   `json:"role"`
	// Current marks the token that asked.
	Current   bool   `json:"current,omitempty"`
	Connected bool   `json:"connected,omitempty"`
	CreatedAt string `json:"created_at"`
	LastUsed  string `json:"last_used,omitempty"`
	// Limits says what the token is limited to, if anything.
	Limits string `json:"limits,omitempty"`
	// Revoking says what a revoke would end.
	Revoking string `json:"revoking"`
}
