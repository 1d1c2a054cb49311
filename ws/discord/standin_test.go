package discord_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gorilla/websocket"
)

const (
	botToken = "OTAw.stand-in.token"
	botID    = "900"
	// Discord allows five posts in five seconds; the stand-in's window is shorter.
	postsPerWindow, window = 5, 200 * time.Millisecond
)

var botAgent = regexp.MustCompile(`^DiscordBot \(https://\S+, \S+\)`)

// standIn is enough of Discord for a bot, and fails the test when the bot
// breaks one of Discord's documented limits.
type standIn struct {
	t   *testing.T
	url string

	mu       sync.Mutex
	messages []*message
	private  []message // ephemeral answers to buttons
	acks     map[string]bool
	socket   *websocket.Conn
	sequence int
	// refuse, if set, is the close code with which a sign-in is answered.
	refuse int
	// historyDown makes a channel's history fail, which holds up the bot's start.
	historyDown bool
	// loseAnswer makes the next post succeed and look as if it had failed.
	loseAnswer                   bool
	identifies, resumes, limited int
	posts                        int
	windowEnds                   time.Time
}

type message struct {
	ID      string `json:"id"`
	Channel string `json:"channel_id"`
	Author  struct {
		ID string `json:"id"`
	} `json:"author"`
	Content string `json:"content"`
	Embeds  []struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Color       int    `json:"color"`
		Fields      []struct {
			Name  string `json:"name"`
			Value string `json:"value"`
		} `json:"fields"`
		Footer struct {
			Text string `json:"text"`
		} `json:"footer"`
	} `json:"embeds"`
	Rows []struct {
		Type    int      `json:"type"`
		Buttons []button `json:"components"`
	} `json:"components"`
	Mentions *struct {
		Parse       []string `json:"parse"`
		RepliedUser bool     `json:"replied_user"`
	} `json:"allowed_mentions,omitempty"`
	Nonce string `json:"nonce,omitempty"`
	Flags int    `json:"flags"`
}

type button struct {
	Type     int    `json:"type"`
	Label    string `json:"label"`
	ID       string `json:"custom_id"`
	Disabled bool   `json:"disabled"`
	// Options make it a menu.
	Options []struct {
		Label string `json:"label"`
		Value string `json:"value"`
	} `json:"options,omitempty"`
}

func (m message) text() string { return fmt.Sprint(m.Embeds) }

// enabled maps the labels of the buttons that can be pressed to their ids.
func (m message) enabled() map[string]string {
	ids := map[string]string{}
	for _, row := range m.Rows {
		for _, b := range row.Buttons {
			if !b.Disabled {
				ids[b.Label] = b.ID
			}
			for _, option := range b.Options {
				ids[option.Label] = option.Value
			}
		}
	}
	return ids
}

func newStandIn(t *testing.T) *standIn {
	d := &standIn{t: t, acks: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /socket", d.serveSocket)
	for pattern, handle := range map[string]func(*http.Request) (int, any){
		"GET /gateway":                            func(*http.Request) (int, any) { return 200, map[string]string{"url": d.socketURL()} },
		"GET /channels/{channel}/messages":        d.history,
		"POST /channels/{channel}/messages":       d.create,
		"PATCH /channels/{channel}/messages/{id}": d.edit,
		"POST /channels/{channel}/typing":         func(*http.Request) (int, any) { return 200, nil },
		"POST /interactions/{id}/{token}/callback": func(r *http.Request) (int, any) {
			d.acks[r.PathValue("token")] = true
			return 200, nil
		},
		"POST /webhooks/{application}/{token}": d.followUp,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			d.mu.Lock()
			defer d.mu.Unlock()
			if r.PathValue("channel") != "" && r.Header.Get("Authorization") != "Bot "+botToken {
				t.Errorf("%s came without the bot's token", pattern)
			}
			if !botAgent.MatchString(r.UserAgent()) {
				t.Errorf("%s came with the User-Agent %q", pattern, r.UserAgent())
			}
			status, answer := handle(r)
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(answer)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		if server.Close(); t.Failed() {
			d.locked(func() {
				for _, m := range d.messages {
					t.Log(m.text(), m.enabled())
				}
			})
		}
	})
	d.url = server.URL
	return d
}

func (d *standIn) socketURL() string { return "ws" + strings.TrimPrefix(d.url, "http") + "/socket" }

// read decodes a request over m, and checks the result against the limits.
func (d *standIn) read(r *http.Request, m *message) {
	if err := json.NewDecoder(r.Body).Decode(m); err != nil {
		d.t.Error(err)
	}
	total := 0
	within := func(what, text string, least, most int) {
		if n := utf8.RuneCountInString(text); n < least || n > most {
			d.t.Errorf("%s has %d characters, and must have %d to %d", what, n, least, most)
		}
		total += utf8.RuneCountInString(text)
	}
	for _, e := range m.Embeds {
		within("a title", e.Title, 0, 256)
		within("a description", e.Description, 0, 4096)
		within("a footer", e.Footer.Text, 0, 2048)
		for _, field := range e.Fields {
			within("a field's name", field.Name, 1, 256)
			within("a field's value", field.Value, 1, 1024)
		}
	}
	if total == 0 || total > 6000 || len(m.Embeds) > 10 || len(m.Rows) > 5 {
		d.t.Errorf("%d characters in %d embeds, and %d rows", total, len(m.Embeds), len(m.Rows))
	}
	within("the content", m.Content, 0, 2000)
	within("the nonce", m.Nonce, 0, 25)
	for _, row := range m.Rows {
		ids := map[string]bool{}
		for _, b := range row.Buttons {
			if b.Type == 2 {
				within("a label", b.Label, 1, 80)
			} else if len(b.Options) == 0 || len(b.Options) > 25 || len(row.Buttons) > 1 {
				d.t.Errorf("a row has the menu %v", row.Buttons)
			}
			for _, option := range b.Options {
				within("an option's label", option.Label, 1, 100)
				within("an option's value", option.Value, 1, 100)
			}
			within("a custom_id", b.ID, 1, 100)
			ids[b.ID] = true
		}
		if len(ids) != len(row.Buttons) || len(ids) == 0 || len(ids) > 5 {
			d.t.Errorf("a row has the buttons %v", row.Buttons)
		}
	}
	if m.Mentions == nil || m.Mentions.Parse == nil || len(m.Mentions.Parse) > 0 || m.Mentions.RepliedUser {
		d.t.Errorf("a message may ping: %+v", m.Mentions)
	}
}

func (d *standIn) create(r *http.Request) (int, any) {
	if time.Now().After(d.windowEnds) {
		d.posts, d.windowEnds = 0, time.Now().Add(window)
	}
	if d.posts++; d.posts > postsPerWindow {
		if d.limited++; d.posts > postsPerWindow+1 {
			d.t.Error("the bot did not wait for retry_after")
		}
		return 429, map[string]any{"message": "You are being rate limited.", "retry_after": window.Seconds()}
	}
	m := &message{ID: fmt.Sprint(1000 + len(d.messages)), Channel: r.PathValue("channel")}
	m.Author.ID = botID
	d.read(r, m)
	if i := slices.IndexFunc(d.messages, func(known *message) bool { return known.Nonce == m.Nonce }); i >= 0 {
		return 200, d.messages[i]
	}
	if d.messages = append(d.messages, m); d.loseAnswer {
		d.loseAnswer = false
		return 502, nil
	}
	return 200, m
}

func (d *standIn) edit(r *http.Request) (int, any) {
	i := slices.IndexFunc(d.messages, func(m *message) bool { return m.ID == r.PathValue("id") })
	if i < 0 {
		return 404, map[string]any{"code": 10008, "message": "Unknown Message"}
	}
	// An edit replaces the fields that it has, whole, and keeps the others.
	var fields map[string]json.RawMessage
	before, _ := json.Marshal(d.messages[i])
	_ = json.Unmarshal(before, &fields)
	delete(fields, "allowed_mentions")
	_ = json.NewDecoder(r.Body).Decode(&fields)
	after, _ := json.Marshal(fields)
	d.messages[i] = new(message)
	d.read(httptest.NewRequest(http.MethodPatch, "/", strings.NewReader(string(after))), d.messages[i])
	return 200, d.messages[i]
}

func (d *standIn) history(r *http.Request) (int, any) {
	if d.historyDown {
		return 503, map[string]string{"message": "try later"}
	}
	page := slices.DeleteFunc(slices.Clone(d.messages), func(m *message) bool { return m.Channel != r.PathValue("channel") })
	slices.Reverse(page)
	return 200, page[:min(len(page), 100)]
}

func (d *standIn) followUp(r *http.Request) (int, any) {
	var m message
	if d.read(r, &m); !d.acks[r.PathValue("token")] || m.Flags != 64 {
		d.t.Errorf("a follow-up came before its acknowledgement, or in public: %+v", m)
	}
	m.ID, m.Channel, m.Author.ID = "1", "1", botID
	d.private = append(d.private, m)
	return 200, m
}
