// Package library finds an episode's place in the TV library and puts it there.
// Paths within the library are relative, with slashes.
package library

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var seasonFolder = regexp.MustCompile(`(?i)^(?:(?:season|series|s)[ ._-]*(\d{1,4})|specials)$`)

// Library is the folder that holds a folder for each show.
type Library string

// Path returns the local path of something in the library.
func (l Library) Path(name string) string { return filepath.Join(string(l), filepath.FromSlash(name)) }

// open never creates the library: a missing one is most likely not mounted.
func (l Library) open() (*os.Root, error) {
	root, err := os.OpenRoot(string(l))
	if err != nil {
		return nil, unreadable(err)
	}
	return root, nil
}

func unreadable(err error) error {
	return adapter.Lacks(card.NeedsTarget, "the library cannot be read: %v", err).
		Remedy("Mount it, or check library under [chen] in ancient.toml. Links that lead out of it are not followed.")
}

// Place is where an episode belongs, and what is there already.
type Place struct {
	// Show is as the show's folder spells it.
	Show release.Show
	// Folder is the season's folder. It may not exist yet.
	Folder string
	// Copies are the videos that hold the episode now.
	Copies []string
}

// Place prefers the folders that exist to the conventional names.
func (l Library) Place(episode release.Episode) (Place, error) {
	root, err := l.open()
	if err != nil {
		return Place{}, err
	}
	defer func() { _ = root.Close() }()
	show, err := showFolder(root.FS(), episode.Show)
	if err != nil {
		return Place{}, err
	}
	place := Place{Show: release.ParseShow(show), Folder: fmt.Sprintf("%s/Season %02d", show, episode.Season)}
	err = fs.WalkDir(root.FS(), show, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case entry.IsDir():
			if path.Dir(name) == show && isSeason(entry.Name(), episode.Season) {
				place.Folder = name
			}
		case release.IsVideo(name) && !strings.HasPrefix(entry.Name(), "._"):
			if title, ok := release.Parse(entry.Name()); ok && title.Holds(episode) {
				place.Copies = append(place.Copies, name)
			}
		}
		return nil
	})
	if err != nil {
		return Place{}, unreadable(err)
	}
	return place, nil
}

// Stem returns the episode's conventional path, without an extension.
func (s Place) Stem(episode release.Episode) string {
	return s.Folder + "/" + s.Show.Text + " - " + episode.Code()
}

func showFolder(library fs.FS, show release.Show) (string, error) {
	entries, err := fs.ReadDir(library, ".")
	if err != nil {
		return "", unreadable(err)
	}
	var matches, sameYear []string
	for _, entry := range entries {
		if named := release.ParseShow(entry.Name()); !entry.Type().IsRegular() && named.Is(show) {
			matches = append(matches, entry.Name())
			if named.Year != "" && named.Year == show.Year {
				sameYear = append(sameYear, entry.Name())
			}
		}
	}
	switch {
	case len(matches) == 0:
		return portable(show.Text), nil
	case len(matches) == 1:
		return matches[0], nil
	case len(sameYear) == 1:
		return sameYear[0], nil
	}
	return "", adapter.Lacks(card.NeedsParameter, "the library has several folders for %s: %s", show.Text, strings.Join(matches, "; ")).
		Remedy("Give the show's year after its name, or merge the folders.")
}

func isSeason(name string, season int) bool {
	match := seasonFolder.FindStringSubmatch(name)
	if match == nil {
		return false
	}
	number, _ := strconv.Atoi(match[1]) // Specials has none, and is season 0
	return number == season
}

// portable makes one path segment that every file system and share accepts.
func portable(name string) string {
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:*?"<>|`, r) || !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, name)
	return strings.Trim(strings.Join(strings.Fields(name), " "), ". ")
}
