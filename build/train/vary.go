package main

import (
	"math/rand/v2"
	"strings"

	"github.com/ancientos/ancient/wasm/route/model"
)

// Words that people put around any message, and that must not sway its class.
var (
	openings = []string{
		"@luna ", "luna, ", "hey ", "hey luna ", "ok so ", "so ", "um ", "hmm ", "btw ", "sorry, ", "quick one: ",
		"hi, ", "yo ", "ok ", "right, ", "morning! ", "one more thing, ", "please ", "alright ", "also ",
		"listen, ", "look, ", "evening, ", "keeper, ", "chen, ", "oracle: ", "anyway, ", "well ",
	}
	endings = []string{
		" please", " pls", ", thanks", " thx", " 🙏", " 🤔", " 😅", " 👀", " lol", " for me", " right now", " luna",
		" when you get a sec", "!", "...", " then", " again", ", love", ", oracle",
	}
)

// vary returns a sentence as another person might have typed it.
func vary(s sample, random *rand.Rand) string {
	text := s.text
	if random.IntN(4) == 0 {
		text = strings.TrimRight(text, "?.!")
	}
	if random.IntN(10) == 0 {
		text = strings.ReplaceAll(text, ",", "")
	}
	if random.IntN(5) == 0 {
		text = misspell(text, random)
	}
	if random.IntN(8) == 0 {
		text = openings[random.IntN(len(openings))] + text
	}
	if random.IntN(10) == 0 && s.class != model.Assent {
		text += endings[random.IntN(len(endings))]
	}
	return text
}

// madeUpName returns a word that the model has never seen, as any name may be.
func madeUpName(random *rand.Rand) string {
	const consonants, vowels = "bcdfghjklmnprstvwz", "aeiou"
	var name []byte
	for range 2 + random.IntN(2) {
		name = append(name, consonants[random.IntN(len(consonants))], vowels[random.IntN(len(vowels))])
	}
	return string(name)
}

// misspell swaps, drops or doubles a letter inside a word.
func misspell(text string, random *rand.Rand) string {
	isLetter := func(c byte) bool { return c >= 'a' && c <= 'z' }
	for try := 0; try < 5 && len(text) > 4; try++ {
		i := 1 + random.IntN(len(text)-3)
		if !isLetter(text[i-1]) || !isLetter(text[i]) || !isLetter(text[i+1]) {
			continue
		}
		switch random.IntN(5) {
		case 0, 1:
			return text[:i] + text[i+1:i+2] + text[i:i+1] + text[i+2:]
		case 2, 3:
			return text[:i] + text[i+1:]
		}
		return text[:i+1] + text[i:]
	}
	return text
}
