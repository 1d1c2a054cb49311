// Package fold reduces the many ways of writing a character to one: it removes
// case, width, accents and styling, and unmasks letters that only look Latin.
package fold

import "unicode/utf8"

// What Rune returns for characters that have no ASCII form.
const (
	Invisible = 0x00 // takes no room on the screen
	Symbol    = 0x01 // an emoji, arrow or ornament
	Foreign   = 0x02 // a letter of another script
)

// Each table gives the ASCII form of consecutive code points; '#' has none.
const (
	latinFromC0 = "aaaaaaaceeeeiiiidnoooooxouuuuy#saaaaaaaceeeeiiiidnooooo/ouuuuy#y" +
		"aaaaaaccccccccddddeeeeeeeeeegggggggghhhhiiiiiiiiiiiijjkkkllllllllll" +
		"nnnnnnnnnoooooooorrrrrrssssssssttttttuuuuuuuuuuuuwwyyyzzzzzzs"
	greekFrom391    = "ab##ezh#ik#mn#o#p##ty#x#########ab##e###ik##v#o#p##tu#x##"
	cyrillicFrom400 = "#e###siij#######a#b##e####k#mho#pcty#x##########" +
		"a#b##e####k#mho#pcty#x###########e###siij#######"
)

// Rune returns the lower-case ASCII form of r, or Invisible, Symbol or Foreign.
func Rune(r rune) byte {
	switch {
	case r >= 'A' && r <= 'Z':
		return byte(r) + 'a' - 'A'
	case r >= ' ' && r < 0x7f, r == '\n', r == '\t':
		return byte(r)
	case r == '\r', r == '\v', r == '\f', r == 0x85, r == 0x2028, r == 0x2029:
		return '\n'
	case isInvisible(r):
		return Invisible
	case r >= 0xff01 && r <= 0xff5e: // full width
		return Rune(r - 0xff01 + '!')
	case r >= 0x1d400 && r <= 0x1d6a3: // mathematical alphabets
		return 'a' + byte((r-0x1d400)%26)
	case r >= 0x1d7ce && r <= 0x1d7ff:
		return '0' + byte((r-0x1d7ce)%10)
	case r >= 0x24b6 && r <= 0x24e9: // circled letters
		return 'a' + byte((r-0x24b6)%26)
	case r >= 0xc0 && r < 0xc0+rune(len(latinFromC0)):
		return letter(latinFromC0[r-0xc0])
	case r >= 0x391 && r < 0x391+rune(len(greekFrom391)):
		return letter(greekFrom391[r-0x391])
	case r >= 0x400 && r < 0x400+rune(len(cyrillicFrom400)):
		return letter(cyrillicFrom400[r-0x400])
	}
	return other(r)
}

func letter(c byte) byte {
	if c == '#' {
		return Foreign
	}
	return c
}

func other(r rune) byte {
	switch r {
	case '‘', '’', 'ʼ', '´', '′':
		return '\''
	case '“', '”', '„', '«', '»', '「', '」':
		return '"'
	case '‐', '‑', '−':
		return '-'
	case '–', '—', '、':
		return ','
	case '…', '。':
		return '.'
	case '¿', '؟', '❓', '❔', '⁇', '⁈', '⁉', '‽':
		return '?'
	case 'ԁ':
		return 'd'
	case 'һ':
		return 'h'
	case 'ӏ':
		return 'l'
	case 'ѵ':
		return 'v'
	case 'ɡ':
		return 'g'
	case 0xa0, 0x1680, 0x202f, 0x205f, 0x3000:
		return ' '
	}
	switch {
	case r >= 0x2000 && r <= 0x200a:
		return ' '
	case r < 0xc0, r >= 0x2010 && r < 0x2c00, r >= 0x1f000 && r < 0x1fb00, r == utf8.RuneError:
		return Symbol
	}
	return Foreign
}

func isInvisible(r rune) bool {
	switch {
	case r < 0xa0, r == 0xad, r == 0x61c, r == 0x180e, r == 0x3164, r == 0xfeff:
		return true
	case r >= 0x300 && r <= 0x36f, r >= 0xfe00 && r <= 0xfe0f: // accents, variation selectors
		return true
	}
	return r >= 0x200b && r <= 0x200f || r >= 0x202a && r <= 0x202e ||
		r >= 0x2060 && r <= 0x206f || r >= 0xe0000 && r <= 0xe01ef
}

// Next folds the character at text[i] and returns its length in bytes.
func Next(text string, i int) (c byte, size int) {
	r, size := utf8.DecodeRuneInString(text[i:])
	return Rune(r), size
}

// String folds every character of text and drops the invisible ones.
func String(text string) string {
	folded := make([]byte, 0, len(text))
	for _, r := range text {
		if c := Rune(r); c != Invisible {
			folded = append(folded, c)
		}
	}
	return string(folded)
}
