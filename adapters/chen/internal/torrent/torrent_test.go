package torrent_test

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/adapters/chen/internal/torrent"
)

const (
	hash = "0123456789abcdef0123456789abcdef01234567"
	// padded has a padding file, and its keys out of order, as some tools write them.
	padded = "d4:name1:A5:filesld6:lengthi5e4:pathl1:b5:c.mkveed4:attr1:p6:lengthi3e4:pathl4:.pad1:3eeee"
)

var episode = release.Episode{Show: release.ParseShow("The Pioneer One (2010)"), Season: 1, Number: 2}

func TestParseHashesTheInfoAsWritten(t *testing.T) {
	got, err := torrent.Parse([]byte("d8:announce1:x4:info" + padded + "e\n"))
	if err != nil || got.Hash != fmt.Sprintf("%x", sha1.Sum([]byte(padded))) || !slices.Equal(got.Files, []torrent.File{{Name: "A/b/c.mkv", Size: 5}}) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestParseRefuses(t *testing.T) {
	for name, text := range map[string]string{
		"a login page": "<html>Sign in</html>",
		"nothing":      "",
		"v2 only":      "d4:infod9:file treede4:name1:Aee",
		"deep nesting": "d4:info" + strings.Repeat("l", 9<<20),
		"a false size": "d4:info99999999999:x",
		"too large":    strings.Repeat("d", 11<<20),
	} {
		if _, err := torrent.Parse([]byte(text)); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestMagnetKeepsOneInfohash(t *testing.T) {
	want := "magnet:?xt=urn:btih:" + hash
	for link, rest := range map[string]string{
		"MAGNET:?xt=urn:btih:" + strings.ToUpper(hash):             "",
		"magnet:?xt=urn:btih:AERUKZ4JVPG66AJDIVTYTK6N54ASGRLH":     "",
		want + "&xt=urn:btih:" + strings.Repeat("f", 40):           "",
		want + "&dn=a\nmagnet:other&so=1":                          "&dn=a%0Amagnet%3Aother",
		"magnet:?tr=udp%3A%2F%2Ft.example&xt=urn%3Abtih%3A" + hash: "&tr=udp%3A%2F%2Ft.example",
	} {
		if got, err := torrent.ParseMagnet(link); err != nil || got.Hash != hash || got.Magnet != want+rest {
			t.Errorf("%q: got %+v, %v", link, got, err)
		}
	}
	if _, err := torrent.ParseMagnet("magnet:?xt=urn:btih:all"); err == nil {
		t.Error("a magnet with no infohash was accepted")
	}
}

func TestExamine(t *testing.T) {
	// In each case the files come largest first.
	for _, c := range []struct{ files, video, concern string }{
		{"a/s01e02.mkv a/Sample/x.mkv a/en.srt", "a/s01e02.mkv", ""},
		{"a/9f3c.MP4", "a/9f3c.MP4", ""},
		{"a/s01e02.the.sample.mkv", "a/s01e02.the.sample.mkv", ""},
		{"grp-pioneer.one.s01e02.mkv", "grp-pioneer.one.s01e02.mkv", ""},
		{"tpo.s01e02.mkv", "tpo.s01e02.mkv", ""},
		{"The.Pioneer.One.US.s01e02.mkv", "The.Pioneer.One.US.s01e02.mkv", "another show"},
		{"The.Pioneer.One.2024.s01e02.mkv", "The.Pioneer.One.2024.s01e02.mkv", "another show"},
		{"One.s01e02.mkv", "One.s01e02.mkv", "another show"},
		{"s01e01-e02.mkv", "s01e01-e02.mkv", "episodes 1 to 2"},
		{"a/s01e03.mkv", "", "no video of S01E02"},
		{"a/s01e01.mkv a/s01e02.mkv", "a/s01e02.mkv", "2 videos"},
		{"a/s01e02.mkv a/codec.EXE.", "a/s01e02.mkv", "executable a/codec.EXE"},
		{"s01e02.mkv.lnk", "", "executable"},
		{"a/s01e02.rar a/sample.mkv", "a/sample.mkv", "less than half"},
		{"a/../../s01e02.mkv", "", "unsafe name"},
	} {
		var files []torrent.File
		for i, name := range strings.Fields(c.files) {
			files = append(files, torrent.File{Name: name, Size: 1000 >> (2 * i)})
		}
		got := torrent.Examine(files, episode)
		concerns := strings.Join(got.Concerns, "; ")
		if got.Video.Name != c.video || !strings.Contains(concerns, c.concern) || (c.concern == "") != (concerns == "") {
			t.Errorf("%s: got %q, %q", c.files, got.Video.Name, concerns)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("d4:info" + padded + "e"))
	f.Add([]byte("d4:infod6:lengthi5e4:name5:a.mkvee"))
	f.Add([]byte("magnet:?dn=a&xt=urn:btih:" + hash))
	f.Fuzz(func(t *testing.T, data []byte) {
		if parsed, err := torrent.Parse(data); err == nil {
			if video := torrent.Examine(parsed.Files, episode).Video; video.Name != "" && (!fs.ValidPath(video.Name) || video.Size <= 0) {
				t.Errorf("chose %+v", video)
			}
		}
		if parsed, err := torrent.ParseMagnet(string(data)); err == nil {
			if again, _ := torrent.ParseMagnet(parsed.Magnet); again.Magnet != parsed.Magnet || strings.ContainsAny(parsed.Magnet, "\r\n") {
				t.Errorf("%q reads back as %q", parsed.Magnet, again.Magnet)
			}
		}
	})
}
