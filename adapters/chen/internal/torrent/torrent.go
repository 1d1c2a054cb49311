// Package torrent reads .torrent files and magnet links, and judges their contents.
package torrent

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/base32"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/anacrolix/torrent/bencode"
)

// maxMetainfo is some fifty times the size of an episode's .torrent.
const maxMetainfo = 10 << 20

// Torrent is something that qBittorrent can be given: Metainfo or a Magnet.
// Either may hold a tracker's passkey, so neither is ever shown.
type Torrent struct {
	// Hash is the v1 infohash in lower case.
	Hash     string
	Metainfo []byte
	Magnet   string
	// Files is nil for a magnet.
	Files []File
}

// File is one file of a torrent, by its path from the save folder.
type File struct {
	Name string
	Size int64
}

type info struct {
	Name     string `bencode:"name"`
	NameUTF8 string `bencode:"name.utf-8"`
	Length   int64  `bencode:"length"`
	Files    []struct {
		Length   int64    `bencode:"length"`
		Path     []string `bencode:"path"`
		PathUTF8 []string `bencode:"path.utf-8"`
		Attr     string   `bencode:"attr"`
	} `bencode:"files"`
}

// Parse reads a .torrent file and computes its infohash.
func Parse(metainfo []byte) (Torrent, error) {
	if len(metainfo) > maxMetainfo {
		return Torrent{}, fmt.Errorf("its .torrent file is over %d MiB", maxMetainfo>>20)
	}
	var outer struct {
		Info bencode.Bytes `bencode:"info"`
	}
	var described info
	if decode(metainfo, &outer) != nil || decode(outer.Info, &described) != nil {
		return Torrent{}, errors.New("its link gives neither a .torrent file nor a magnet")
	}
	files := described.list()
	if len(files) == 0 {
		return Torrent{}, errors.New("it has no BitTorrent v1 file list")
	}
	sum := sha1.Sum(outer.Info)
	return Torrent{Hash: hex.EncodeToString(sum[:]), Metainfo: metainfo, Files: files}, nil
}

func decode(data []byte, into any) error {
	decoder := bencode.NewDecoder(bytes.NewReader(data))
	decoder.MaxStrLen = int64(len(data))
	return decoder.Decode(into)
}

// bitCometPadding marks a padding file by its name. Others have the attribute p.
const bitCometPadding = "_____padding_file_"

// list returns the files as qBittorrent lists them, which is without padding.
func (i info) list() (files []File) {
	root := cmp.Or(i.NameUTF8, i.Name)
	if i.Length > 0 && len(i.Files) == 0 {
		return []File{{root, i.Length}}
	}
	for _, file := range i.Files {
		name := cmp.Or(strings.Join(file.PathUTF8, "/"), strings.Join(file.Path, "/"))
		if !strings.Contains(file.Attr, "p") && !strings.Contains(name, bitCometPadding) {
			files = append(files, File{root + "/" + name, file.Length})
		}
	}
	return files
}

// ParseMagnet reads a magnet link. The link is rebuilt around its one infohash,
// so that qBittorrent cannot read another from it.
func ParseMagnet(link string) (Torrent, error) {
	_, query, _ := strings.Cut(link, "?")
	fields, _ := url.ParseQuery(query) // a badly escaped name costs only the name
	for _, topic := range fields["xt"] {
		encoded, found := strings.CutPrefix(strings.ToLower(topic), "urn:btih:")
		if hash := ParseHash(encoded); found && hash != "" {
			kept := url.Values{"dn": fields["dn"], "tr": fields["tr"], "x.pe": fields["x.pe"]}
			magnet := strings.TrimSuffix("magnet:?xt=urn:btih:"+hash+"&"+kept.Encode(), "&")
			return Torrent{Hash: hash, Magnet: magnet}, nil
		}
	}
	return Torrent{}, errors.New("its magnet has no BitTorrent v1 infohash")
}

// ParseHash returns a hex or base32 infohash as 40 lower-case hex digits, or "".
func ParseHash(text string) string {
	raw, err := hex.DecodeString(text)
	if len(text) == 32 {
		raw, err = base32.StdEncoding.DecodeString(strings.ToUpper(text))
	}
	if err != nil || len(raw) != sha1.Size {
		return ""
	}
	return hex.EncodeToString(raw)
}
