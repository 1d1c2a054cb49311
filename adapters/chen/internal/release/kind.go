package release

import (
	"path"
	"slices"
	"strings"
)

var (
	videos   = strings.Fields(".avi .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .ogv .ts .webm .wmv")
	programs = strings.Fields(".apk .app .appimage .bat .bin .cmd .com .command .cpl .deb .desktop .dll .dmg .exe .hta " +
		".jar .js .jse .lnk .msi .pif .pkg .ps1 .py .reg .rpm .run .scr .sh .vbe .vbs .wsf")
)

// Extension returns a file's extension in lower case. Windows ignores trailing
// dots and spaces, so they hide nothing here either.
func Extension(name string) string {
	return strings.ToLower(path.Ext(strings.TrimRight(name, ". ")))
}

// IsVideo reports whether a file is named like a video.
func IsVideo(name string) bool { return slices.Contains(videos, Extension(name)) }

// IsProgram reports whether a file is named like something that runs when opened.
func IsProgram(name string) bool { return slices.Contains(programs, Extension(name)) }
