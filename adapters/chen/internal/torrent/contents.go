package torrent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
)

const (
	// maxFiles leaves room for subtitles in every language.
	maxFiles = 100
	// maxFileSize keeps the sum of any file list from overflowing.
	maxFileSize = 1 << 40
)

var sample = regexp.MustCompile(`(?i)(?:^|[^a-z])samples?(?:[^a-z]|$)`)

// Contents is a file list, judged as the source of one episode.
type Contents struct {
	// Files is sorted, largest first.
	Files []File
	Size  int64
	// Video is the episode. It has no name if no file can be.
	Video File
	// Concerns say how the list differs from one episode and harmless extras.
	Concerns []string
}

// Examine finds the episode among a torrent's files.
func Examine(files []File, episode release.Episode) Contents {
	c := Contents{Files: slices.SortedFunc(slices.Values(files), func(a, b File) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), strings.Compare(a.Name, b.Name))
	})}
	if len(files) > maxFiles {
		c.Concerns = []string{fmt.Sprintf("it holds %d files, and an episode has at most %d", len(files), maxFiles)}
		return c
	}
	var videos []File
	for _, file := range c.Files {
		if !fs.ValidPath(file.Name) || strings.ContainsAny(file.Name, "\\\x00") || file.Size < 0 || file.Size > maxFileSize {
			return Contents{Files: c.Files, Concerns: []string{"it holds a file with an unsafe name or size: " + file.Name}}
		}
		c.Size += file.Size
		switch {
		case release.IsProgram(file.Name):
			c.Concerns = append(c.Concerns, "it holds the executable "+file.Name)
		case release.IsVideo(file.Name) && file.Size > 0 && (len(videos) == 0 || !sample.MatchString(file.Name)):
			// The largest video is no sample, even if the episode is called "Sample".
			videos = append(videos, file)
		}
	}
	if len(videos) > 1 {
		c.Concerns = append(c.Concerns, fmt.Sprintf("it holds %d videos", len(videos)))
	}
	at := slices.IndexFunc(videos, func(video File) bool {
		title, numbered := release.Parse(path.Base(video.Name))
		return !numbered || title.Holds(episode)
	})
	switch {
	case at < 0:
		c.Concerns = append(c.Concerns, "it holds no video of "+episode.Code())
	case len(videos) == 1 && videos[at].Size < c.Size/2:
		// An episode packed in archives often comes with a loose sample.
		c.Concerns = append(c.Concerns, "its video is less than half of it")
		fallthrough
	default:
		c.Video = videos[at]
	}
	if title, numbered := release.Parse(path.Base(c.Video.Name)); numbered && !title.Show.Abbreviates(episode.Show) {
		c.Concerns = append(c.Concerns, "its video is named after another show, "+title.Show.Text)
	} else if title.First != title.Last {
		c.Concerns = append(c.Concerns, fmt.Sprintf("its video holds episodes %d to %d", title.First, title.Last))
	} else if extent := release.ExtentOf(path.Base(c.Video.Name)); extent != release.OneEpisode {
		c.Concerns = append(c.Concerns, "its video holds "+string(extent))
	}
	return c
}

// String lists the files. Different lists read differently.
func (c Contents) String() string {
	if len(c.Files) > maxFiles {
		return fmt.Sprintf("%d files (SHA-256 of the list: %x)", len(c.Files), sha256.Sum256(fmt.Append(nil, c.Files)))
	}
	names := make([]string, len(c.Files))
	for i, file := range c.Files {
		names[i] = file.String()
	}
	return strings.Join(names, "; ")
}

func (f File) String() string {
	return fmt.Sprintf("%s (%s bytes)", strings.ToValidUTF8(f.Name, "_"), humanize.Comma(f.Size))
}
