package guest

import (
	"errors"
	"strconv"
)

// Service is an HTTP server that the plugin asks to reach. A request that is
// not granted, or that gets no answer, ends the call.
type Service struct {
	Name string
	// Why is shown to the operator, and URL suggested as the address.
	Why, URL string
	// Read and Write are routes such as "GET /api/states/*", where * is one
	// segment and a final ** is the rest. Only Execute may use Write.
	Read, Write []string
	// The host adds Headers and Query to each request, filling in {secret.NAME}.
	Headers, Query map[string]string
}

// Request is an HTTP request. Path may end in a query.
type Request struct {
	Method, Path string
	Headers      map[string]string
	Body         string
}

// Response is an HTTP response, with secrets removed. Redirects are not
// followed. Headers is an object with keys in lower case.
type Response struct {
	Status  int
	Headers JSON
	Body    string
}

// Do sends a request to the address that the operator granted.
func (s Service) Do(r Request) Response {
	return httpRequest(Object("method", r.Method, "url", configGet(s.Name)+r.Path, "headers", r.Headers), r.Body)
}

// Call sends JSON, or nothing if body is empty. A status outside 2xx is a *StatusError.
func (s Service) Call(method, path string, body JSON) (JSON, error) {
	request := Request{Method: method, Path: path, Body: string(body)}
	if body != "" {
		request.Headers = map[string]string{"Content-Type": "application/json"}
	}
	response := s.Do(request)
	if response.Status/100 != 2 {
		return "", &StatusError{Request: method + " " + path, Response: response}
	}
	return JSON(response.Body), nil
}

// StatusError is a response whose status is not one of success.
type StatusError struct {
	Request string
	Response
}

func (e *StatusError) Error() string {
	return e.Request + " gave HTTP " + strconv.Itoa(e.Status) + ": " + e.Body[:min(len(e.Body), 200)]
}

// Escape makes text safe as one segment of a path, or one value of a query.
func Escape(text string) string {
	var escaped []byte
	for _, c := range []byte(text) {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '.' {
			escaped = append(escaped, c)
		} else {
			escaped = append(escaped, '%', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	return string(escaped)
}

// Folder is a directory that the plugin asks for, and the operator chooses.
// Paths are relative to it, with forward slashes.
type Folder struct {
	Name, Why string
	// Writable lets Execute call Write and Remove.
	Writable bool
}

// Entry is one item of a folder.
type Entry struct {
	Name string
	Dir  bool
}

// ErrNotExist is returned, unwrapped, for a file or folder that is not there.
var ErrNotExist = errors.New("no such file or folder")

// Read returns a file's content.
func (f Folder) Read(path string) (string, error) { return f.request("read", path, "") }

// Write replaces or creates a file, whole or not at all, with any folders above it.
func (f Folder) Write(path, content string) error {
	_, err := f.request("write", path, content)
	return err
}

// Remove deletes a file.
func (f Folder) Remove(path string) error {
	_, err := f.request("remove", path, "")
	return err
}

// List returns what a folder holds, by name. The top is ".".
func (f Folder) List(path string) (entries []Entry, err error) {
	listing, err := f.request("list", path, "")
	for _, item := range JSON(listing).Items() {
		entries = append(entries, Entry{Name: item.Get("name").Text(), Dir: item.Get("dir").Bool()})
	}
	return entries, err
}

func (f Folder) request(op, path, body string) (string, error) {
	const done, missing = 0, 1
	switch status, data := fileRequest(Object("op", op, "folder", f.Name, "path", path), body); status {
	case done:
		return data, nil
	case missing:
		return "", ErrNotExist
	default:
		return "", errors.New(data)
	}
}

// Load returns a value from the plugin's store, or "".
func Load(key string) string { return varGet(key) }

// Save sets a value in the plugin's store, or deletes it if it is empty. Only
// Execute may call it, and the value is kept only if Execute succeeds.
func Save(key, value string) { varSet(key, value) }

// Log writes a line to the host's log.
func Log(text string) { logInfo(text) }
