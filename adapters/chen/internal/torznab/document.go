package torznab

import (
	"bytes"
	"encoding/xml"
	"io"
	"regexp"
)

var itemStart = regexp.MustCompile(`<item[\s>]`)

// document is any reply: a feed, the capabilities, or an error.
type document struct {
	XMLName     xml.Name
	Code        int    `xml:"code,attr"`
	Description string `xml:"description,attr"`
	Items       []item `xml:"-"`
	// skipped counts the items that could not be read.
	skipped int
}

// readDocument decodes each item on its own. Indexers pass on what uploaders
// typed, and one item's broken XML must not hide the others.
func readDocument(body []byte) (d document) {
	// This also replaces bytes that are not UTF-8.
	body = bytes.Map(func(r rune) rune { return max(r, ' ') }, body)
	starts := append(itemStart.FindAllIndex(body, -1), []int{len(body)})
	_ = decode(body[:starts[0][0]], &d) // only the root's name and attributes are wanted, and they come first
	for i, start := range starts[:len(starts)-1] {
		var found item
		if decode(body[start[0]:starts[i+1][0]], &found) == nil {
			d.Items = append(d.Items, found)
		} else {
			d.skipped++
		}
	}
	return d
}

func decode(text []byte, into any) error {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Strict = false // allows a bare &
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder.Decode(into)
}
