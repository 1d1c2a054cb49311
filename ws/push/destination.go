package push

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/time/rate"
)

// The values of a notice's event.
const (
	eventReview  = "review"
	eventHalt    = "halt"
	eventDone    = "done"
	eventSummary = "summary"
)

// publicNtfy is the server that ntfy's makers run for everyone.
const publicNtfy = "ntfy.sh"

// notice is also the body that a webhook gets.
type notice struct {
	Event   string `json:"event"`
	Title   string `json:"title"`
	Message string `json:"message"`
	URL     string `json:"url"`
	// Count is how many notices a summary stands for.
	Count      int    `json:"count"`
	Action     string `json:"action,omitempty"`
	Review     string `json:"review,omitempty"`
	Capability string `json:"capability,omitempty"`
	Requester  string `json:"requester,omitempty"`
	Channel    string `json:"channel,omitempty"`
	// ActionTitle is never sent as such: it completes Title, where titles are allowed.
	ActionTitle string `json:"action_title,omitempty"`
}

// destination is where notices go, in what form and how fast.
type destination struct {
	name    string
	address *url.URL
	headers http.Header
	body    func(notice) any
	limits  []*rate.Limiter
	// titles is set if notices may give the title of an action, which holds its values.
	titles bool
}

// requestRate stays well within ntfy's burst of 60 and its one request in five seconds.
func requestRate() *rate.Limiter { return rate.NewLimiter(rate.Every(6*time.Second), 20) }

type ntfyMessage struct {
	Topic    string `json:"topic"`
	Title    string `json:"title"`
	Message  string `json:"message"`
	Click    string `json:"click"`
	Priority int    `json:"priority"`
}

func ntfy(s Settings, expand func(string) (string, error)) (destination, error) {
	address, err := expand(s.Ntfy)
	if err != nil {
		return destination{}, err
	}
	root, topic, err := splitTopic(address)
	if err != nil {
		return destination{}, err
	}
	to := destination{name: "ntfy", address: root, headers: http.Header{}, limits: []*rate.Limiter{requestRate()}}
	to.body = func(n notice) any {
		message := ntfyMessage{Topic: topic, Title: n.Title, Message: n.Message, Click: n.URL, Priority: 4}
		if n.Event == eventDone {
			message.Priority = 3
		}
		return message
	}
	if root.Hostname() == publicNtfy { // 250 messages a day: half at once, half spread out
		to.limits = append(to.limits, rate.NewLimiter(rate.Every(24*time.Hour/125), 125))
	}
	token, err := expand(s.NtfyToken)
	if token != "" {
		to.headers.Set("Authorization", "Bearer "+token)
	}
	return to, err
}

func webhook(s Settings, expand func(string) (string, error)) (destination, error) {
	to := destination{name: "webhook", headers: http.Header{}, body: func(n notice) any { return n }, limits: []*rate.Limiter{requestRate()}}
	for name, setting := range s.Headers {
		value, err := expand(setting)
		if err != nil {
			return to, err
		}
		to.headers.Set(name, value)
	}
	address, err := expand(s.Webhook)
	if err == nil {
		to.address, err = parseAddress("webhook", address)
	}
	return to, err
}

var client = &http.Client{
	Timeout: 20 * time.Second,
	// A redirect would carry the topic and the headers elsewhere.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// failure is a delivery that went wrong. Its text has no address and nothing of
// the response's body, either of which may hold a secret.
type failure struct {
	text string
	// permanent is set when sending the same again would not help.
	permanent bool
	after     time.Duration
}

func (f *failure) Error() string { return f.text }

func (d destination) post(ctx context.Context, n notice) *failure {
	body, _ := json.Marshal(d.body(n)) // strings and numbers always encode
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.address.String(), bytes.NewReader(body))
	if err != nil {
		return &failure{text: d.name + " has an unusable address", permanent: true}
	}
	request.Header = d.headers.Clone()
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return &failure{text: fmt.Sprintf("%s cannot be reached: %v", d.name, errors.Unwrap(err))}
	}
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // lets the connection be used again
	_ = response.Body.Close()
	status := response.StatusCode
	if status/100 == 2 {
		return nil
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &failure{
		text:      fmt.Sprintf("%s answered %d %s", d.name, status, http.StatusText(status)),
		permanent: status < 500 && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout,
		after:     time.Duration(min(seconds, 3600)) * time.Second,
	}
}
