package config

import (
	"context"
	"log/slog"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// saveDelay lets an editor finish saving.
	saveDelay = 60 * time.Millisecond
	// rescanEvery covers file systems that send no events, and secrets' files.
	rescanEvery = 5 * time.Second
	// lostEvery is how soon a file that is gone is looked for again.
	lostEvery = 250 * time.Millisecond
)

// Watch calls check whenever the file at path may have changed, until ctx ends.
// It watches the file and not its folder, where every commit would be an event.
func Watch(ctx context.Context, path string, check func()) {
	var events <-chan fsnotify.Event
	var problems <-chan error
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		slog.Warn("changes to the configuration will be noticed only by rescanning", "error", err)
	} else {
		defer func() { _ = watcher.Close() }()
		events, problems = watcher.Events, watcher.Errors
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-events:
			timer.Reset(saveDelay)
		case <-problems:
			timer.Reset(saveDelay)
		case <-timer.C:
			// Saving by rename loses the watch, so it is set anew before each read.
			if watcher != nil && watcher.Add(path) != nil {
				timer.Reset(lostEvery)
			} else {
				timer.Reset(rescanEvery)
			}
			check()
		}
	}
}
