package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// asset is one file, hashed and compressed when it is first asked for.
type asset struct {
	contentType    string
	plain, gzipped func() variant
}

type variant struct {
	content []byte
	etag    string
}

func newAsset(contentType string, content []byte) *asset {
	return &asset{
		contentType: contentType,
		plain:       sync.OnceValue(func() variant { return newVariant(content) }),
		gzipped:     sync.OnceValue(func() variant { return newVariant(compress(content)) }),
	}
}

func newVariant(content []byte) variant {
	sum := sha256.Sum256(content)
	return variant{content: content, etag: fmt.Sprintf(`"%x"`, sum[:16])}
}

func compress(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(content) // a bytes.Buffer takes every write
	_ = w.Close()
	return out.Bytes()
}

func (a *asset) serve(w http.ResponseWriter, r *http.Request) {
	choose := a.plain
	if acceptsGzip(r) {
		choose = a.gzipped
		w.Header().Set("Content-Encoding", "gzip")
	}
	chosen := choose()
	w.Header().Set("Content-Type", a.contentType)
	w.Header().Set("ETag", chosen.etag)
	w.Header().Add("Vary", "Accept-Encoding")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(chosen.content))
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(strings.ToLower(r.Header.Get("Accept-Encoding")), ",") {
		coding, weight, _ := strings.Cut(offer, ";")
		if strings.TrimSpace(coding) == "gzip" {
			q, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(weight), "q="), 64)
			return err != nil || q > 0
		}
	}
	return false
}
