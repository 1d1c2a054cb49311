package tui

import (
	"context"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
	"github.com/ancientos/ancient/ws/terminal"
)

// screen is one of the three things that can be in front. Only a key changes
// it, so nothing that arrives can put a control under the next keystroke.
type screen int

const (
	conversationScreen screen = iota
	inboxScreen
	detailScreen
)

const prompt = "> "

type (
	linkChanged struct{ connected bool }
	// minutePassed refreshes the time that is left.
	minutePassed struct{}
)

type model struct {
	ctx  context.Context
	host *client.Client
	send func(tea.Msg)

	style  terminal.Style
	height int
	screen screen
	online bool
	// ended says why the client stopped for good.
	ended error

	work         work
	conversation conversation
	input        textinput.Model
	inbox        inbox
	detail       detail
}

func newModel(ctx context.Context, color bool) *model {
	m := &model{ctx: ctx, online: true, style: terminal.Style{Color: color}, work: newWork(), input: textinput.New()}
	m.input.Prompt = prompt
	m.input.SetVirtualCursor(false)
	m.input.SetStyles(textinput.Styles{})
	m.input.KeyMap.Paste.SetEnabled(false) // the terminal pastes; this would run a clipboard program
	m.input.Focus()
	m.resize(80, 24)
	m.conversation.add(&entry{draw: welcome})
	return m
}

func welcome(s terminal.Style) []string {
	return s.Paragraph(terminal.Faint, `Ask how things stand, or ask for something to be done. A question never acts.
Try "status", "What capabilities are available?" or "What workflows are blocked?".`)
}

func (m *model) Init() tea.Cmd { return nextMinute() }

func nextMinute() tea.Cmd {
	return tea.Tick(time.Minute, func(time.Time) tea.Msg { return minutePassed{} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	if m.screen == detailScreen {
		m.syncDetail()
		cmd = tea.Batch(cmd, m.fetchRest())
	}
	return m, cmd
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		if m.screen == conversationScreen {
			return m.edit(msg)
		}
	case tea.WindowSizeMsg:
		m.resize(msg.Width, msg.Height)
	case minutePassed:
		m.redrawAll()
		return nextMinute()
	case linkChanged:
		if m.online, m.ended = msg.connected, m.host.Err(); m.online {
			return m.catchUp()
		}
	case client.Event:
		m.holdPlace(func() { m.hear(msg.Card) })
	case caughtUp:
		m.inbox.loaded, m.inbox.problem = true, msg.problem
		for _, c := range msg.cards {
			m.hear(c)
		}
		for _, id := range msg.lost {
			m.forget(id)
		}
	case fetched:
		for _, c := range msg {
			m.hear(c)
		}
	case delta:
		msg.entry.stream(msg.text)
	case answered:
		m.showAnswer(msg)
	case acted:
		m.showOutcome(msg)
	}
	return nil
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); {
	case name == "ctrl+c", name == "ctrl+d" && m.input.Value() == "":
		return tea.Quit
	case name == "tab" && m.screen == conversationScreen:
		m.screen, m.conversation.back = inboxScreen, 0
	case name == "tab":
		m.screen = conversationScreen
	case m.screen == inboxScreen:
		m.pressInInbox(name)
	case m.screen == detailScreen:
		return m.pressInDetail(name)
	default:
		return m.pressInConversation(key)
	}
	return nil
}

func (m *model) resize(width, height int) {
	if width <= 0 || height <= 0 { // not a terminal, or one that does not know its size
		return
	}
	m.style.Width, m.height = width, height
	m.input.SetWidth(max(width-len(prompt)-1, 1))
	m.redrawAll()
}

func (m *model) redrawAll() {
	for _, e := range m.conversation.entries {
		e.lines = nil
	}
	m.detail.lines = nil
}

// hear handles a card that is not the reply to the user's message.
func (m *model) hear(c card.Card) {
	if id := m.learn(c); id != "" {
		m.placeAction(id, false)
	} else if c.Head().Kind == card.KindNotice {
		m.conversation.add(&entry{draw: func(s terminal.Style) []string { return s.Cards(c) }})
	}
}

// learn merges an action or review card, and returns its action's id.
func (m *model) learn(c card.Card) string {
	id := m.work.merge(c)
	if id == m.detail.id {
		m.detail.lines = nil
	}
	return id
}

// forget drops an action that the host no longer has.
func (m *model) forget(id string) {
	delete(m.work.jobs, id)
	m.conversation.remove(id)
}
