// Package tui is the full-screen terminal client: a conversation, and a live
// inbox in which plans are read and decided. It holds no authority of its own.
package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/ancientos/ancient/ws/client"
)

// Run connects with options and shows the interface until the user leaves. If
// the host ended the session for good, it then returns the reason.
func Run(ctx context.Context, options client.Options, color bool, programOptions ...tea.ProgramOption) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, color)
	program := tea.NewProgram(m, append(programOptions, tea.WithContext(ctx), tea.WithFPS(30))...)
	m.send = program.Send

	options.Reconnect = true
	options.OnEvent = func(event client.Event) { program.Send(event) }
	options.OnState = func(connected bool, _ error) { program.Send(linkChanged{connected}) }
	var err error
	if m.host, err = client.Dial(ctx, options); err != nil {
		return err
	}
	defer m.host.Close()
	if _, err := program.Run(); err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return m.host.Err()
}
