package server

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/ancientos/ancient/host/kernel"
)

// servePair trades a single-use code for a device's token.
func (s *Server) servePair(w http.ResponseWriter, r *http.Request) {
	// The guard has let only allowed origins this far with either method.
	if origin := r.Header.Get("Origin"); origin != "" && (r.Method == http.MethodPost || r.Method == http.MethodOptions) {
		w.Header().Set("Access-Control-Allow-Origin", origin)
		w.Header().Set("Access-Control-Allow-Headers", "Content-Type")
	}
	switch r.Method {
	case http.MethodPost:
	case http.MethodOptions:
		w.WriteHeader(http.StatusNoContent)
		return
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, `POST {"code":…,"device":…} here`, http.StatusMethodNotAllowed)
		return
	}
	var request struct{ Code, Device string }
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(helloWithin)) // where the transport has one
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, MaxHello)).Decode(&request) != nil {
		writeError(w, failure(kernel.CodeMalformed, `the body must be {"code":…,"device":…}, in JSON of up to %d KiB`, MaxHello>>10))
		return
	}
	token, err := s.kernel.Pair(request.Code, request.Device)
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, struct {
		Token string `json:"token"`
	}{token})
}

var statuses = map[string]int{
	kernel.CodeMalformed:    http.StatusBadRequest,
	kernel.CodeUnauthorized: http.StatusUnauthorized,
	kernel.CodeRevoked:      http.StatusUnauthorized,
	kernel.CodeForbidden:    http.StatusForbidden,
	kernel.CodeConflict:     http.StatusConflict,
	kernel.CodeOverLimit:    http.StatusTooManyRequests,
	kernel.CodeShutdown:     http.StatusServiceUnavailable,
}

func writeError(w http.ResponseWriter, err error) {
	frame := errorFrame("", err)
	status, known := statuses[frame.Code]
	if !known {
		status = http.StatusInternalServerError
	}
	writeJSON(w, status, frame)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
