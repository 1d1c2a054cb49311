package match

// table is a map from hashes. It is several times as fast in WASM as Go's, which would hash them again.
type table[V any] struct {
	slots []slot[V] // a power of two of them, at most half in use
	count int
}

type slot[V any] struct {
	key   uint64
	value *V
}

// get returns nil for a key that was not added.
func (t *table[V]) get(key uint64) *V {
	slots := t.slots
	if len(slots) == 0 {
		return nil
	}
	for i := key ^ key>>29; ; i++ {
		if s := &slots[i&uint64(len(slots)-1)]; s.key == key || s.value == nil {
			return s.value
		}
	}
}

// add takes a key that the table lacks.
func (t *table[V]) add(key uint64, value *V) {
	if old := t.slots; 2*t.count >= len(old) {
		t.slots, t.count = make([]slot[V], max(4*len(old), 256)), 0
		for _, s := range old {
			if s.value != nil {
				t.add(s.key, s.value)
			}
		}
	}
	i, last := key^key>>29, uint64(len(t.slots)-1)
	for t.slots[i&last].value != nil {
		i++
	}
	t.slots[i&last] = slot[V]{key, value}
	t.count++
}

// sieve rules out most words that are not in a set, by their length and their first and last letters.
type sieve [32]uint64

func (s *sieve) add(text string) {
	s[text[0]&31] |= 1 << ((len(text)*11 + int(text[len(text)-1])) & 63)
}

func (s *sieve) mayHave(text string) bool {
	return text != "" && s[text[0]&31]>>((len(text)*11+int(text[len(text)-1]))&63)&1 != 0
}
