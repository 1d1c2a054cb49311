package command

import (
	"os"
	"time"
)

// watchdog does nothing on Windows, where only a living host enforces a time limit.
type watchdog struct{}

func startWatchdog(*os.File, time.Time) *watchdog { return nil }

func (*watchdog) watch(int) {}

func (*watchdog) release(bool) {}
