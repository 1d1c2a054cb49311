package app

import "net/http"

// handleEvidence serves the operations that change the log.
func (a *App) handleEvidence(*http.ServeMux, func(work func() error) error) {}
