package push

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// Settings is the [push] table. Its zero value sends nothing.
type Settings struct {
	// Ntfy is a topic's address, such as https://ntfy.sh/{secret.topic}.
	Ntfy      string `toml:"ntfy"`
	NtfyToken string `toml:"ntfy_token"`
	// Webhook is sent each notice as JSON, with Headers.
	Webhook string            `toml:"webhook"`
	Headers map[string]string `toml:"headers"`
	// Titles says whether a notice gives an action's title, or only its capability.
	// Unset, it gives the title everywhere but on the public ntfy server.
	Titles *bool `toml:"titles"`
	// LongWork is how long an action must run for its end to be worth a notice.
	LongWork string `toml:"long_work"`
}

var topicName = regexp.MustCompile(`^[-_A-Za-z0-9]{1,64}$`)

// Validate names the first setting that is wrong. It quotes no address, since
// the name of a topic is its password.
func (s Settings) Validate() error {
	// An address that holds a secret is checked once the secret is filled in.
	literal := func(address string) bool { return address != "" && !strings.Contains(address, "{secret.") }
	if literal(s.Ntfy) {
		if _, _, err := splitTopic(s.Ntfy); err != nil {
			return err
		}
	}
	if literal(s.Webhook) {
		if _, err := parseAddress("webhook", s.Webhook); err != nil {
			return err
		}
	}
	if s.NtfyToken != "" && s.Ntfy == "" {
		return errors.New("ntfy_token needs ntfy")
	}
	if len(s.Headers) > 0 && s.Webhook == "" {
		return errors.New("headers go with webhook; for ntfy, set ntfy_token")
	}
	for name := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("headers: %q is not the name of a header", name)
		}
	}
	if s.longWork() <= 0 {
		return fmt.Errorf(`long_work: %q is not a length of time such as "90s" or "5m"`, s.LongWork)
	}
	return nil
}

func (s Settings) longWork() time.Duration {
	if s.LongWork == "" {
		return time.Minute
	}
	length, _ := time.ParseDuration(s.LongWork) // zero, which Validate refuses
	return length
}

func parseAddress(setting, text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s must be an address that begins with https:// or http://", setting)
	}
	return address, nil
}

// splitTopic separates a topic from its server's root, which is where JSON is posted.
func splitTopic(text string) (root *url.URL, topic string, err error) {
	if root, err = parseAddress("ntfy", text); err != nil {
		return nil, "", err
	}
	root.Path, topic = path.Split(strings.TrimSuffix(root.Path, "/"))
	if !topicName.MatchString(topic) {
		return nil, "", errors.New(`ntfy must end in a topic of 1 to 64 letters, digits, "-" or "_", as in "https://ntfy.sh/TOPIC"`)
	}
	return root, topic, nil
}
