package manifest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// maxAsks keeps what is asked for short enough for an operator to read.
const maxAsks = 64

var (
	routePattern = regexp.MustCompile(`^(GET|HEAD|POST|PUT|PATCH|DELETE|PROPFIND|REPORT) (/|(/(\*|[\w.~:@,=+-]+))*(/|/\*\*)?)$`)
	fieldPattern = regexp.MustCompile(`^[\w.-]{1,64}$`)
)

// Access is what a plugin asks to reach.
type Access struct {
	Services []Service `json:"services,omitempty"`
	Folders  []Folder  `json:"folders,omitempty"`
	Store    bool      `json:"store,omitempty"`
}

// Service is an HTTP server, whose address the operator supplies or confirms.
type Service struct {
	Name string `json:"name"`
	Why  string `json:"why,omitempty"`
	URL  string `json:"url,omitempty"`
	// Read may be used in any call, Write only while executing.
	Read  []Route `json:"read,omitempty"`
	Write []Route `json:"write,omitempty"`
	// Headers and Query are added by the host, and may hold {secret.NAME}.
	Headers map[string]string `json:"headers,omitempty"`
	Query   map[string]string `json:"query,omitempty"`
}

// Folder is a directory that the operator chooses.
type Folder struct {
	Name  string `json:"name"`
	Why   string `json:"why,omitempty"`
	Write bool   `json:"write,omitempty"`
}

// Route is a method and a path, such as "GET /api/states/*". A * stands for one
// segment, and a final ** for one or more.
type Route string

// Matches reports whether the route covers a request for a clean path.
func (r Route) Matches(method, path string) bool {
	routeMethod, pattern, _ := strings.Cut(string(r), " ")
	wanted, given := strings.Split(pattern, "/"), strings.Split(path, "/")
	if last := len(wanted) - 1; wanted[last] == "**" && len(given) > last {
		wanted[last], given = "*", given[:last+1]
	}
	return method == routeMethod && slices.EqualFunc(wanted, given, func(want, segment string) bool {
		return want == segment || want == "*" && segment != ""
	})
}

// None reports whether nothing is asked for.
func (a Access) None() bool { return len(a.Services) == 0 && len(a.Folders) == 0 && !a.Store }

func (a Access) check() error {
	taken, asks := names{}, len(a.Folders)
	for _, s := range a.Services {
		asks += len(s.Read) + len(s.Write) + len(s.Headers) + len(s.Query)
		if err := errors.Join(taken.add(s.Name), s.check()); err != nil {
			return fmt.Errorf("service %.64q: %w", s.Name, err)
		}
	}
	for _, f := range a.Folders {
		if err := errors.Join(taken.add(f.Name), checkText(f.Why)); err != nil {
			return fmt.Errorf("folder %.64q: %w", f.Name, err)
		}
	}
	if asks > maxAsks {
		return fmt.Errorf("it asks for more than %d folders, routes and headers", maxAsks)
	}
	return nil
}

func (s Service) check() error {
	routes := slices.Concat(s.Read, s.Write)
	if len(routes) == 0 {
		return errors.New("it lists no read or write route")
	}
	for _, route := range routes {
		if len(route) > maxText || !routePattern.MatchString(string(route)) || !strings.Contains(string(route), "/") {
			return fmt.Errorf(`%.80q is not a route such as "GET /api/states/*"`, route)
		}
	}
	for _, fields := range []map[string]string{s.Headers, s.Query} {
		for name, value := range fields {
			if !fieldPattern.MatchString(name) {
				return fmt.Errorf("%.80q is not the name of a header or query parameter", name)
			}
			if err := checkText(value); err != nil {
				return err
			}
		}
	}
	return checkText(s.Why, s.URL)
}
