package talk

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/ws/client"
)

// options says how to reach the home's server as the named transport.
func (c *call) options(name string) (client.Options, error) {
	h, err := c.find()
	if err != nil {
		return client.Options{}, err
	}
	contact, err := h.Server()
	if err != nil {
		return client.Options{}, &exit{statusUnreachable, err.Error()}
	}
	token, err := h.Token()
	return client.Options{
		URL: contact.URL, Token: token, Channel: c.channel, Name: name, TimeZone: timeZone(),
		HTTP: &http.Client{Transport: throughHome{h}},
	}, err
}

// timeZone is the shell's, if $TZ names one. Otherwise it is the host's, on this same machine.
func timeZone() string {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if _, err := time.LoadLocation(name); err != nil {
		return ""
	}
	return name
}

// throughHome asks the home where its server is at each connection. A restart
// on another port is then followed, and a token never goes to whatever has
// taken the old one.
type throughHome struct{ home.Home }

func (t throughHome) RoundTrip(request *http.Request) (*http.Response, error) {
	contact, err := t.Server()
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(contact.URL)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host, request.Host = address.Scheme, address.Host, address.Host
	return contact.Client().Transport.RoundTrip(request)
}

// dial connects, with events only if the command follows an action.
func (c *call) dial(ctx context.Context) error {
	options, err := c.options("cli")
	if err != nil {
		return err
	}
	if c.changed != nil {
		options.Reconnect, options.OnEvent, options.OnState = true, c.changed.event, c.changed.link
	}
	c.host, err = client.Dial(ctx, options)
	return unreachable(err)
}

func (c *call) hangUp() {
	if c.host != nil {
		c.host.Close()
	}
}
