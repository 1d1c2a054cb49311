package discord_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

type object = map[string]any

func (d *standIn) serveSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.Close() }()
	_ = socket.WriteJSON(object{"op": 10, "d": object{"heartbeat_interval": 3_600_000}})
	for {
		var frame struct {
			Op   int
			Data json.RawMessage `json:"d"`
		}
		if socket.ReadJSON(&frame) != nil {
			return
		}
		d.locked(func() { d.receive(socket, frame.Op, frame.Data) })
	}
}

func (d *standIn) receive(socket *websocket.Conn, op int, data []byte) {
	const identify, resume, messageContent = 2, 6, 1 << 15
	var hello struct {
		Token   string
		Intents int
		Session string `json:"session_id"`
	}
	_ = json.Unmarshal(data, &hello)
	switch {
	case op == identify && (d.refuse != 0 || hello.Token != botToken):
		d.identifies++
		_ = socket.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(max(d.refuse, 4004), ""))
	case op == identify:
		if d.identifies++; hello.Intents&messageContent == 0 {
			d.t.Error("the bot did not ask for the text of messages")
		}
		d.socket = socket
		d.dispatch("READY", object{"session_id": "session", "resume_gateway_url": d.socketURL(), "user": object{"id": botID}})
	case op == resume && hello.Session == "session":
		d.resumes++
		d.socket = socket
		d.dispatch("RESUMED", object{})
	}
}

func (d *standIn) dispatch(kind string, data any) {
	d.sequence++
	if err := d.socket.WriteJSON(object{"op": 0, "t": kind, "s": d.sequence, "d": data}); err != nil {
		d.t.Error(err)
	}
}

func (d *standIn) locked(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}

func (d *standIn) await(what string, holds func() bool) {
	d.t.Helper()
	apptest.Eventually(d.t, what, func() (held bool) {
		d.locked(func() { held = holds() })
		return held
	})
}

func (d *standIn) say(user, channel, text string) {
	d.locked(func() {
		d.dispatch("MESSAGE_CREATE", object{"id": fmt.Sprint(d.sequence), "channel_id": channel, "author": object{"id": user}, "content": text})
	})
}

// press taps a button of m as m was, and waits for the acknowledgement.
func (d *standIn) press(user string, m message, label string) {
	d.t.Helper()
	var token string
	data := object{"component_type": 2, "custom_id": m.enabled()[label]}
	if first := m.Rows[0].Buttons[0]; first.Options != nil {
		data = object{"component_type": 3, "custom_id": first.ID, "values": []string{m.enabled()[label]}}
	}
	d.locked(func() {
		token = fmt.Sprint("token", d.sequence)
		d.dispatch("INTERACTION_CREATE", object{
			"id": fmt.Sprint(d.sequence), "application_id": botID, "type": 3, "token": token, "message": m,
			"member": object{"user": object{"id": user}}, "guild_id": "1", "channel": object{"id": m.Channel, "type": 0},
			"data": data,
		})
	})
	d.await("the acknowledgement", func() bool { return d.acks[token] })
}

// find waits for a message that holds text and, if label is set, has that button enabled.
func (d *standIn) find(text, label string) (found message) {
	d.t.Helper()
	d.await(fmt.Sprintf("a message with %q and %q", text, label), func() bool {
		for _, m := range d.messages {
			if strings.Contains(m.text(), text) && (label == "" || m.enabled()[label] != "") {
				found = *m
				return true
			}
		}
		return false
	})
	return found
}

func (d *standIn) awaitDisabled(m message) {
	d.t.Helper()
	d.await("the buttons to be disabled", func() bool {
		for _, now := range d.messages {
			if now.ID == m.ID {
				return len(now.enabled()) == 0
			}
		}
		return false
	})
}

func (d *standIn) awaitPrivate(text string) {
	d.t.Helper()
	d.await("a private answer with "+text, func() bool { return strings.Contains(fmt.Sprint(d.private), text) })
}

func (d *standIn) count(text string) (n int) {
	d.locked(func() {
		for _, m := range d.messages {
			if strings.Contains(m.text(), text) {
				n++
			}
		}
	})
	return n
}
