package chen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ancientos/ancient/adapters/chen/internal/service"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Settings is the [chen] table of ancient.toml. Keys, tokens and passwords may
// refer to secrets.
type Settings struct {
	// Library and Downloads are folders on this machine.
	Library   string `toml:"library"`
	Downloads string `toml:"downloads"`
	// Promote is link_or_copy (the default), link or copy.
	Promote     string             `toml:"promote"`
	Prefer      Preferences        `toml:"prefer"`
	Indexers    map[string]Indexer `toml:"indexer"`
	QBittorrent QBittorrent        `toml:"qbittorrent"`
	Plex        Plex               `toml:"plex"`
	Jellyfin    Jellyfin           `toml:"jellyfin"`
}

// Preferences rank and filter releases. Lists run from best to worst.
type Preferences struct {
	Resolutions []string `toml:"resolutions"`
	Terms       []string `toml:"terms"`
	Reject      []string `toml:"reject"`
	MinSeeders  *int     `toml:"min_seeders"`
	MaxSize     Size     `toml:"max_size"`
}

// Indexer is a Torznab endpoint. Its minimums apply where it states lower ones.
type Indexer struct {
	URL             string           `toml:"url"`
	APIKey          string           `toml:"api_key"`
	MinimumRatio    float64          `toml:"minimum_ratio"`
	MinimumSeedTime adapter.Duration `toml:"minimum_seed_time"`
}

// QBittorrent is the downloader.
type QBittorrent struct {
	URL      string `toml:"url"`
	Username string `toml:"username"`
	Password string `toml:"password"`
	APIKey   string `toml:"api_key"`
	Category string `toml:"category"`
	// Downloads is the downloads folder as qBittorrent sees it, if that differs.
	Downloads string `toml:"downloads"`
}

// Plex is one of the two media servers.
type Plex struct {
	URL   string `toml:"url"`
	Token string `toml:"token"`
	// Library is the library as Plex sees it, if that differs.
	Library string `toml:"library"`
}

// Jellyfin is the other media server.
type Jellyfin struct {
	URL    string `toml:"url"`
	APIKey string `toml:"api_key"`
	// Library is the library as Jellyfin sees it, if that differs.
	Library string `toml:"library"`
}

// Size is a number of bytes in a setting, such as "4 GB".
type Size struct{ bytes int64 }

// UnmarshalText parses a size.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n < 1000 || n > 1<<50 {
		return fmt.Errorf(`%q is not a size such as "800 MB" or "4 GB"`, text)
	}
	s.bytes = int64(n)
	return nil
}

// Folders returns the local folders that Chen reads or writes.
func (s Settings) Folders() []string {
	return slices.DeleteFunc([]string{s.Library, s.Downloads}, func(folder string) bool { return folder == "" })
}

// validate finds settings that are wrong, as opposed to left out.
func (s Settings) validate() error {
	problems := []error{
		checkURL("chen.qbittorrent", s.QBittorrent.URL),
		checkURL("chen.plex", s.Plex.URL),
		checkURL("chen.jellyfin", s.Jellyfin.URL),
	}
	complain := func(wrong bool, format string, args ...any) {
		if wrong {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	for _, name := range s.indexerNames() {
		indexer := s.Indexers[name]
		problems = append(problems, checkURL("chen.indexer."+name, indexer.URL))
		complain(indexer.URL == "", "[chen.indexer.%s] needs a url", name)
		complain(!(indexer.MinimumRatio >= 0 && indexer.MinimumRatio <= 1000), "[chen.indexer.%s] minimum_ratio must be from 0 to 1000", name)
	}
	for _, folder := range s.Folders() {
		complain(!filepath.IsAbs(folder), "[chen] %q must be an absolute path", folder)
	}
	_, nested := service.Folder(filepath.Clean(s.Library)).Within(filepath.Clean(s.Downloads))
	complain(nested && len(s.Folders()) == 2, "[chen] downloads must lie outside library, or unfinished files would be scanned")
	complain(s.method() == "", `[chen] promote is "link_or_copy", "link" or "copy", not %q`, s.Promote)
	complain(s.Plex.URL != "" && s.Jellyfin.URL != "", "[chen.plex] and [chen.jellyfin] are both set: keep one")
	q := s.QBittorrent
	complain(q.APIKey != "" && q.Username != "", "[chen.qbittorrent] takes username and password, or api_key, not both")
	complain((q.Username == "") != (q.Password == ""), "[chen.qbittorrent] needs both username and password")
	return errors.Join(problems...)
}

// checkURL does not quote the address, which may wrongly hold a key.
func checkURL(table, address string) error {
	u, err := url.Parse(address)
	switch {
	case address == "":
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return fmt.Errorf("[%s] url must be an address that begins with http:// or https://", table)
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return fmt.Errorf("[%s] url is shown on reviews, so it takes no password or query: give the key in its own setting", table)
	}
	return nil
}

// lacking names the first setting that has yet to be added.
func (s Settings) lacking() error {
	var what, setting string
	switch {
	case len(s.Indexers) == 0:
		what, setting = "no indexer", "[chen.indexer.NAME] with the url and api_key of a Torznab indexer"
	case s.QBittorrent.URL == "":
		what, setting = "no downloader", "[chen.qbittorrent] with its url, username and password"
	case s.Plex.URL == "" && s.Jellyfin.URL == "":
		what, setting = "no media server", "[chen.plex] with its url and token, or [chen.jellyfin] with its url and api_key,"
	case s.Library == "":
		what, setting = "no library folder", `library = "/path/to/tv" under [chen]`
	case s.Downloads == "":
		what, setting = "no downloads folder", `downloads = "/path/to/downloads" under [chen]`
	default:
		return nil
	}
	return adapter.Lacks(card.NeedsProvider, "Chen has %s", what).Remedy("Add %s in ancient.toml; docs/chen.md has an example.", setting)
}

func (s Settings) indexerNames() []string { return slices.Sorted(maps.Keys(s.Indexers)) }

// method words the promote setting for a review, or is "" if it is no method.
func (s Settings) method() string {
	methods := map[string]string{"link_or_copy": byLinkOrCopy, "link": byLink, "copy": byCopy}
	return methods[cmp.Or(s.Promote, "link_or_copy")]
}
