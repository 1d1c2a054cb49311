package card

// Context is what the core is told beside the text of a message. It is
// recorded with the route, so that the route can be replayed.
type Context struct {
	// Principals are the names that the sender may know.
	Principals []string `json:"principals,omitempty"`
	// May lists the capabilities that the sender's token is limited to, where a
	// final * stands for any ending. It is empty if there is no limit.
	May []string `json:"may,omitempty"`
	// Focus is what "it", "why?" and "and yesterday?" refer to: how the last
	// message was understood, never its words. Observations are those that it read.
	Focus        Query    `json:"focus"`
	Observations []string `json:"observations,omitempty"`
}

// IsEmpty reports whether the context adds nothing to a text.
func (c *Context) IsEmpty() bool {
	return c == nil || len(c.Principals)+len(c.May)+len(c.Observations) == 0 && c.Focus.IsZero()
}
