package media

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/adapters/chen/internal/service"
)

// Jellyfin is a Jellyfin server.
type Jellyfin struct {
	service.Service
	Library service.Folder
}

type located struct{ Path string }

type item struct {
	ID           string `json:"Id"`
	Name, Path   string
	MediaSources []located
}

type items struct{ Items []item }

func (i item) isIn(folder service.Folder) bool {
	_, inside := folder.Within(i.Path)
	return inside
}

// Probe implements Server.
func (j Jellyfin) Probe(ctx context.Context) error {
	var libraries []struct {
		CollectionType string
		Locations      []string
	}
	if err := j.get(ctx, "/Library/VirtualFolders", nil, &libraries); err != nil {
		return err
	}
	var watched []string
	for _, library := range libraries {
		// A library of films and shows together has no type, or "mixed".
		if !slices.Contains([]string{"tvshows", "mixed", ""}, library.CollectionType) {
			continue
		}
		for _, location := range library.Locations {
			if _, inside := service.Folder(location).Within(string(j.Library)); inside {
				return nil
			}
			watched = append(watched, location)
		}
	}
	return unwatched(j.Service, j.Library, watched)
}

// Scan implements Server. Jellyfin begins a minute later, from the nearest folder
// that it knows. It does not know a library that was empty at its last full scan,
// so the first show takes another.
func (j Jellyfin) Scan(ctx context.Context, folder string) error {
	shows, err := j.shows(ctx)
	if err != nil {
		return err
	}
	request := service.Request{URL: j.Address("/Library/Refresh", nil), ContentType: "application/json"}
	if slices.ContainsFunc(shows, func(show item) bool { return show.isIn(j.Library) }) {
		body, _ := json.Marshal(struct{ Updates []located }{[]located{{folder}}}) // strings always encode
		request.URL, request.Body = j.Address("/Library/Media/Updated", nil), string(body)
	}
	_, err = j.send(ctx, request)
	return err
}

func (j Jellyfin) shows(ctx context.Context) ([]item, error) {
	var shows items
	query := url.Values{
		"includeItemTypes": {"Series"}, "recursive": {"true"}, "fields": {"Path"}, "enableImages": {"false"},
		"collapseBoxSetItems": {"false"}, // or a collection is listed in place of the shows in it
	}
	err := j.get(ctx, "/Items", query, &shows)
	return shows.Items, err
}

// Files implements Server.
func (j Jellyfin) Files(ctx context.Context, episode release.Episode, folder string) (files []string, err error) {
	shows, err := j.shows(ctx)
	if err != nil {
		return nil, err
	}
	for _, show := range shows {
		if !show.isIn(service.Folder(folder)) && !release.ParseShow(show.Name).Is(episode.Show) {
			continue
		}
		var episodes items
		query := url.Values{"season": {strconv.Itoa(episode.Season)}, "isMissing": {"false"}, "fields": {"Path,MediaSources"}}
		if err := j.get(ctx, "/Shows/"+url.PathEscape(show.ID)+"/Episodes", query, &episodes); err != nil {
			return nil, err
		}
		for _, item := range episodes.Items {
			files = append(files, item.Path)
			for _, source := range item.MediaSources {
				files = append(files, source.Path)
			}
		}
	}
	return files, nil
}

func (j Jellyfin) get(ctx context.Context, path string, query url.Values, into any) error {
	body, err := j.send(ctx, service.Request{URL: j.Address(path, query)})
	if err == nil && json.Unmarshal(body, into) != nil {
		return j.WrongAPI()
	}
	return err
}

func (j Jellyfin) send(ctx context.Context, request service.Request) ([]byte, error) {
	request.Header = http.Header{"Authorization": {`MediaBrowser Token="` + j.Key + `"`}}
	reply, err := j.Do(ctx, request)
	if err == nil && !reply.OK() {
		err = j.Refused(reply, "api_key")
	}
	return reply.Body, err
}
