package media

import (
	"context"
	"encoding/xml"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/adapters/chen/internal/service"
)

// Plex's numbers for kinds of item.
const (
	plexShow    = "2"
	plexEpisode = "4"
)

// Plex is a Plex Media Server.
type Plex struct {
	service.Service
	Library service.Folder
}

type container struct {
	XMLName     xml.Name `xml:"MediaContainer"`
	Directories []struct {
		Key       string `xml:"key,attr"`
		RatingKey string `xml:"ratingKey,attr"`
		Type      string `xml:"type,attr"`
		Title     string `xml:"title,attr"`
		Locations []struct {
			Path string `xml:"path,attr"`
		} `xml:"Location"`
	} `xml:"Directory"`
	Parts []struct {
		File string `xml:"file,attr"`
	} `xml:"Video>Media>Part"`
}

// Probe implements Server.
func (p Plex) Probe(ctx context.Context) error {
	_, err := p.section(ctx)
	return err
}

// Scan implements Server.
func (p Plex) Scan(ctx context.Context, folder string) error {
	section, err := p.section(ctx)
	if err == nil {
		_, err = p.get(ctx, section+"/refresh", url.Values{"path": {folder}})
	}
	return err
}

// Files implements Server.
func (p Plex) Files(ctx context.Context, episode release.Episode, folder string) ([]string, error) {
	section, err := p.section(ctx)
	if err != nil {
		return nil, err
	}
	shows, err := p.list(ctx, section+"/all", url.Values{"type": {plexShow}})
	if err != nil {
		return nil, err
	}
	var files []string
	for _, show := range shows.Directories {
		if release.ParseShow(show.Title).Is(episode.Show) {
			leaves, err := p.list(ctx, "/library/metadata/"+url.PathEscape(show.RatingKey)+"/allLeaves", nil)
			if err != nil {
				return nil, err
			}
			files = append(files, leaves.files()...)
		}
	}
	for _, file := range files {
		if _, inside := service.Folder(folder).Within(file); inside {
			return files, nil
		}
	}
	// Plex may know the folder's show by another title.
	numbered, err := p.list(ctx, section+"/all", url.Values{
		"type":          {plexEpisode},
		"season.index":  {strconv.Itoa(episode.Season)},
		"episode.index": {strconv.Itoa(episode.Number)},
	})
	return numbered.files(), err
}

func (c container) files() (files []string) {
	for _, part := range c.Parts {
		files = append(files, part.File)
	}
	return files
}

// section returns the API path of the TV library that holds the library folder.
func (p Plex) section(ctx context.Context) (string, error) {
	sections, err := p.list(ctx, "/library/sections", nil)
	if err != nil {
		return "", err
	}
	var watched []string
	for _, section := range sections.Directories {
		if section.Type != "show" {
			continue
		}
		for _, location := range section.Locations {
			if _, inside := service.Folder(location.Path).Within(string(p.Library)); inside {
				return "/library/sections/" + url.PathEscape(section.Key), nil
			}
			watched = append(watched, location.Path)
		}
	}
	return "", unwatched(p.Service, p.Library, watched)
}

func unwatched(server service.Service, library service.Folder, watched []string) error {
	return server.Misconfigured("library", "has no TV library that includes %s (its folders: [%s])",
		library, strings.Join(watched, ", "))
}

func (p Plex) list(ctx context.Context, path string, query url.Values) (found container, err error) {
	body, err := p.get(ctx, path, query)
	if err == nil && xml.Unmarshal(body, &found) != nil {
		err = p.WrongAPI()
	}
	return found, err
}

func (p Plex) get(ctx context.Context, path string, query url.Values) ([]byte, error) {
	reply, err := p.Do(ctx, service.Request{
		// Plex's own clients write a space as %20.
		URL:    strings.ReplaceAll(p.Address(path, query), "+", "%20"),
		Header: http.Header{"X-Plex-Token": {p.Key}, "Accept": {"application/xml"}},
	})
	if err == nil && !reply.OK() {
		err = p.Refused(reply, "token")
	}
	return reply.Body, err
}
