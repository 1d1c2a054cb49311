package chentest

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/anacrolix/torrent/bencode"
)

const pieceLength = 1 << 18

// Release is a torrent that the indexer offers.
type Release struct {
	Title string
	// Files is one file, or several within one folder.
	Files   []File
	Seeders int
	// Magnet makes its link a redirect to a magnet, and Link replaces the link.
	Magnet bool
	Link   string
	// DeadLink makes its link fail as Prowlarr's does when the tracker has dropped the torrent.
	DeadLink bool
	// ListedSize is what the indexer claims, if not the truth.
	ListedSize      int
	MinimumRatio    float64
	MinimumSeedTime time.Duration
	Tracker         string
}

// File is a file of a release.
type File struct {
	Name string
	Data []byte
}

// IsPadding reports whether libtorrent takes the file for padding, which is neither listed nor written.
func (f File) IsPadding() bool { return strings.Contains(f.Name, "_____padding_file_") }

// Pad puts a padding file, named as BitComet names it, after the release's first file.
func (r *Release) Pad() {
	name := r.Title + "/_____padding_file_0_____"
	r.Files = slices.Insert(r.Files, 1, File{name, make([]byte, pieceLength-len(r.Files[0].Data)%pieceLength)})
}

// Episode returns a release of one video and a note, in a folder named after it.
func Episode(title string, size int) Release {
	return Release{Title: title, Seeders: 10, Files: []File{
		Video(title+"/"+title+".mkv", size),
		{title + "/release.nfo", []byte("Made-up bytes, not a real episode.\n")},
	}}
}

// Video returns a file that begins as Matroska does, with bytes that follow from its name.
func Video(name string, size int) File {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(name))).Read(data) // never fails
	copy(data, "\x1a\x45\xdf\xa3")
	return File{name, data}
}

type torrentFile struct {
	Length int      `bencode:"length"`
	Path   []string `bencode:"path"`
}

func (r Release) info() []byte {
	info := struct {
		Files       []torrentFile `bencode:"files,omitempty"`
		Length      int           `bencode:"length,omitempty"`
		Name        string        `bencode:"name"`
		PieceLength int           `bencode:"piece length"`
		Pieces      []byte        `bencode:"pieces"`
	}{PieceLength: pieceLength}
	var payload []byte
	for _, file := range r.Files {
		segments := strings.Split(file.Name, "/")
		if info.Name = segments[0]; len(segments) == 1 {
			info.Length = len(file.Data)
		} else {
			info.Files = append(info.Files, torrentFile{len(file.Data), segments[1:]})
		}
		payload = append(payload, file.Data...)
	}
	for piece := range slices.Chunk(payload, pieceLength) {
		sum := sha1.Sum(piece)
		info.Pieces = append(info.Pieces, sum[:]...)
	}
	return bencode.MustMarshal(info)
}

type metainfo struct {
	Announce string        `bencode:"announce,omitempty"`
	Info     bencode.Bytes `bencode:"info"`
}

func (m metainfo) hash() string {
	sum := sha1.Sum(m.Info)
	return hex.EncodeToString(sum[:])
}

// Metainfo returns the release's .torrent file.
func (r Release) Metainfo() []byte { return bencode.MustMarshal(metainfo{r.Tracker, r.info()}) }

// Hash returns the release's infohash.
func (r Release) Hash() string { return metainfo{Info: r.info()}.hash() }

// Write puts the release's files in a folder.
func (r Release) Write(dir string) error {
	for _, file := range r.Files {
		if file.IsPadding() {
			continue
		}
		path := filepath.Join(dir, filepath.FromSlash(file.Name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (r Release) size() (size int) {
	for _, file := range r.Files {
		size += len(file.Data)
	}
	return size
}
