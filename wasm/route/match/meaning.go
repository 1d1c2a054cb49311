package match

import "slices"

// concept is one group of synonyms. An activity, such as a backup, is both a verb and a noun.
type concept struct {
	name string
	// key files it in the index, and stems are the keys of the words that name it.
	key        uint64
	stems      []uint64
	verb, noun bool
	opposites  []string
	tags       tags
}

// sense ties a term to a concept. A hint only suggests it, as "jazz" does music.
type sense struct {
	*concept
	hint bool
}

// tags are the concepts, and the kinds of concept, that the matcher's rules name.
type tags uint64

const (
	anyVerb tags = 1 << iota
	anyNoun
	anyActivity
	anyOpposed
	toAdd
	toBlock
	toBook
	toBuy
	toCancel
	toClear
	toCreate
	toDisable
	toEnable
	toFind
	toInstall
	toLower
	toMessage
	toMove
	toMute
	toNotify
	toOpen
	toPause
	toPlay
	toPost
	toRemind
	toRemove
	toReplace
	toRestart
	toRestore
	toSend
	toSet
	toShow
	toStart
	toStop
	toSwitch
	toTidy
	toUndo
	toVerify
	toWrite
	toCarryOut
	toAdjust
	anAlarm
	anAmount
	aBin
	aContent
	aDeed
	aDestination
	aDuration
	anEmail
	aFile
	aFolder
	aGreeting
	anItem
	aName
	aRecipe
	aSource
	aTime
	aMedium
	aProgram
	anEvent
	aLeftover
)

var tagOf = map[string]tags{
	"add": toAdd, "block": toBlock, "book": toBook, "buy": toBuy, "cancel": toCancel, "clear": toClear, "create": toCreate,
	"disable": toDisable, "enable": toEnable, "find": toFind, "install": toInstall, "lower": toLower, "message": toMessage,
	"move": toMove, "mute": toMute, "notify": toNotify, "open": toOpen, "pause": toPause, "play": toPlay, "post": toPost,
	"remind": toRemind, "remove": toRemove, "replace": toReplace, "restart": toRestart, "restore": toRestore, "send": toSend,
	"set": toSet, "show": toShow, "start": toStart, "stop": toStop, "switch": toSwitch, "tidy": toTidy, "undo": toUndo,
	"verify": toVerify, "write": toWrite, "light_verb": toCarryOut, "raise": toAdjust, "warm": toAdjust, "cool": toAdjust,
	"alarm": anAlarm, "amount": anAmount, "bin": aBin, "content": aContent, "deed": aDeed, "destination": aDestination,
	"duration": aDuration, "email": anEmail, "file": aFile, "folder": aFolder, "greeting": aGreeting, "item": anItem,
	"name": aName, "recipe": aRecipe, "source": aSource, "time": aTime, "game": aMedium, "music": aMedium, "podcast": aMedium,
	"audiobook": aMedium, "radio": aMedium, "movie": aMedium, "service": aProgram, "container": aProgram, "machine": aProgram,
	"vm": aProgram, "database": aProgram, "repository": aProgram, "timer": anEvent, "event": anEvent, "calendar": anEvent,
	"old": aLeftover, "temporary": aLeftover,
}

// meaning is a term as it is compared with others.
type meaning struct {
	key    uint64
	senses []sense
	// tags are those of the concepts that it is a synonym in.
	tags tags
	// filter has a bit for each of its concepts. Terms that share none are not alike.
	filter uint64
}

func (m *meaning) addSense(s sense) {
	m.senses, m.filter = append(m.senses, s), m.filter|1<<(s.key>>32&63)
	if !s.hint {
		m.tags |= s.tags
	}
}

// How alike two terms are, in per cent.
const (
	identical  = 100
	synonymous = 82
	hinted     = 50
	related    = 22
)

// likeness compares a term of a message with one of the registry.
func (m *meaning) likeness(other *meaning) (best int) {
	if m.key == other.key {
		return identical
	}
	for _, a := range m.senses {
		for _, b := range other.senses {
			switch {
			case a.concept != b.concept:
			case !a.hint && !b.hint:
				return synonymous
			case !b.hint:
				best = hinted
			case !a.hint:
				best = max(best, related)
			}
		}
	}
	return best
}

func (m *meaning) means(t tags) bool { return m.tags&t != 0 }
func (m *meaning) isVerb() bool      { return m.tags&anyVerb != 0 }
func (m *meaning) isNoun() bool      { return m.tags&anyNoun != 0 }

func (m *meaning) isSynonymIn(name string) bool {
	return slices.ContainsFunc(m.senses, func(s sense) bool { return !s.hint && s.name == name })
}

func (m *meaning) opposes(other *meaning) bool {
	return slices.ContainsFunc(m.senses, func(s sense) bool { return !s.hint && slices.ContainsFunc(s.opposites, other.isSynonymIn) })
}
