package files

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// count returns "1 file" or "2 files".
func count[N int | int64](n N, noun string) string {
	if stem, ok := strings.CutSuffix(noun, "ry"); n != 1 && ok {
		noun = stem + "ries"
	} else if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}

func size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	return humanize.IBytes(uint64(bytes))
}
