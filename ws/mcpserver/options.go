package mcpserver

import (
	"fmt"
	"net/url"
	"time"
)

// MaxWait is how long a call waits for a decision. Common clients give up at 60 seconds.
const MaxWait = 45 * time.Second

// Options are what an agent may choose, in the query of /mcp.
type Options struct {
	// Channel is the conversation to join; empty means main.
	Channel string
	// Wait is how long a call waits before it answers "pending".
	Wait time.Duration
	// Dots lists a tool under its capability's own name, which some clients refuse.
	Dots bool
}

// Query encodes the options for the address of /mcp.
func (o Options) Query() string {
	query := url.Values{"wait": {o.Wait.String()}}
	if o.Channel != "" {
		query.Set("channel", o.Channel)
	}
	if o.Dots {
		query.Set("names", "dots")
	}
	return query.Encode()
}

func parseOptions(query url.Values) (options Options, err error) {
	options = Options{Channel: query.Get("channel"), Wait: MaxWait, Dots: query.Get("names") == "dots"}
	if query.Has("names") && !options.Dots && query.Get("names") != "underscores" {
		return options, fmt.Errorf(`names must be "underscores" or "dots", not %.40q`, query.Get("names"))
	}
	if query.Has("wait") {
		if options.Wait, err = time.ParseDuration(query.Get("wait")); err != nil || options.Wait < 0 || options.Wait > MaxWait {
			return options, fmt.Errorf("wait must be a length of time from 0s to %s, not %.40q", MaxWait, query.Get("wait"))
		}
	}
	return options, nil
}
