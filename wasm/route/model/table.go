package model

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/ancientos/ancient/wasm/route/english"
)

// Table is the weights of one classifier: a power of two of buckets, each of
// Ways 16-bit tags, then one row of Classes weights for each tag.
type Table string

const (
	// Ways is how many features share a bucket.
	Ways = 4
	// Zero is added to each stored weight.
	Zero = 128
	// Unit is the weight that multiplies the odds by e, in a message of one feature.
	Unit = 4

	tagsSize   = Ways * 2
	bucketSize = tagsSize + Ways*Classes
)

// Place returns the bucket and the tag, never zero, of a feature's key.
func Place(key uint32, buckets int) (bucket int, tag uint16) {
	return int(key>>16) & (buckets - 1), uint16(key) | 1
}

// Encode lays out a table. Of the keys that compete for a bucket, the first ones stay.
func Encode(buckets int, keys []uint32, rows [][Classes]int8) []byte {
	file, filled := make([]byte, buckets*bucketSize), make([]int, buckets)
	for i, key := range keys {
		bucket, tag := Place(key, buckets)
		if filled[bucket] == Ways {
			continue
		}
		slot := bucket*Ways + filled[bucket]
		filled[bucket]++
		file[slot*2], file[slot*2+1] = byte(tag), byte(tag>>8)
		for class, weight := range rows[i] {
			file[buckets*tagsSize+slot*Classes+class] = byte(int(weight) + Zero)
		}
	}
	return file
}

// load reads eight bytes at once, which Go's compiler does not do by itself for
// WASM. Like WASM, every platform that Ancient builds for is little-endian.
func (t Table) load(at int) uint64 {
	_ = t[at+7]
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(string(t))), at))
}

// matches compares a tag with the four of a bucket. Its lowest bit is in the first that is equal.
func matches(tags uint64, tag uint16) uint64 {
	const ones = 0x0001000100010001
	tags ^= uint64(tag) * ones
	return (tags - ones) &^ tags & (ones << 15)
}

// Has reports whether the table has weights for a feature.
func (t Table) Has(f Feature) bool {
	bucket, tag := Place(f.Key, len(t)/bucketSize)
	return matches(t.load(bucket*tagsSize), tag) != 0
}

// Scores is the evidence for each class in some features.
type Scores struct {
	Sum      [Classes]int32
	Features int32
}

// Add adds the evidence of other.
func (s *Scores) Add(other *Scores) {
	for class := range s.Sum {
		s.Sum[class] += other.Sum[class]
	}
	s.Features += other.Features
}

// Weigh adds the evidence of the features to s, and notes in each where its weights are, for Drivers.
func (t Table) Weigh(s *Scores, features []Feature) {
	// Four classes share each sum, in lanes of 16 bits that 256 rows cannot overflow.
	const lanes, batch = 0x00ff00ff00ff00ff, 256
	s.Features += int32(len(features))
	buckets := len(t) / bucketSize
	for len(features) > 0 {
		part := features[:min(batch, len(features))]
		features = features[len(part):]
		var evenLow, oddLow, evenHigh, oddHigh uint64
		var offset int32
		for i := range part {
			f := &part[i]
			bucket, tag := Place(f.Key, buckets)
			found := matches(t.load(bucket*tagsSize), tag)
			if f.row = 0; found == 0 {
				continue
			}
			at := buckets*tagsSize + (bucket*Ways+bits.TrailingZeros64(found)>>4)*Classes
			f.row = uint32(at)
			low, high := t.load(at), t.load(at+8)
			evenLow, oddLow = evenLow+low&lanes, oddLow+low>>8&lanes
			evenHigh, oddHigh = evenHigh+high&lanes, oddHigh+high>>8&lanes
			offset += Zero
		}
		for class := 0; class < 8; class += 2 {
			shift := class * 8
			s.Sum[class] += int32(uint16(evenLow>>shift)) - offset
			s.Sum[class+1] += int32(uint16(oddLow>>shift)) - offset
			s.Sum[class+8] += int32(uint16(evenHigh>>shift)) - offset
			s.Sum[class+9] += int32(uint16(oddHigh>>shift)) - offset
		}
	}
}

// MaxTerms is the most matched terms that a route gives.
const MaxTerms = 4

// Drivers returns the words that did most to put one class ahead of another,
// strongest first. The features are those that the table weighed last.
func (t Table) Drivers(m *english.Message, features []Feature, class, over int) []string {
	var buffer [32]int32
	leans := slices.Grow(buffer[:0], len(m.Words))[:len(m.Words)]
	for _, f := range features {
		if f.Word >= 0 && f.row != 0 {
			leans[f.Word] += int32(t[int(f.row)+class]) - int32(t[int(f.row)+over])
		}
	}
	terms := make([]string, 0, MaxTerms)
	var floor int32
	for range MaxTerms {
		best, lean := -1, floor
		for i, l := range leans {
			if l > lean {
				best, lean = i, l
			}
		}
		if best < 0 {
			break
		}
		floor, leans[best] = max(floor, lean/3), 0
		if term := m.Term(best, 1); !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

// Odds returns each class's chance, in thousandths.
func (s *Scores) Odds() (odds [Classes]int32) {
	best := s.Sum[0]
	for _, sum := range s.Sum {
		best = max(best, sum)
	}
	// Evidence grows with the root of its amount. Square roots are exact on every platform.
	scale := int64(math.Log2E * (1 << 24) / Unit / math.Sqrt(float64(max(s.Features, 1))))
	var total int32
	for class, sum := range s.Sum {
		// Two to a negative power, with a straight line between the whole powers.
		if power := int64(best-sum) * scale >> 16; power < 12<<8 {
			odds[class] = int32(512-power&255) << 7 >> (power >> 8)
			total += odds[class]
		}
	}
	for class, share := range odds {
		if share != 0 {
			odds[class] = share * 1000 / total
		}
	}
	return odds
}

// Discount divides the odds of a class by e to some power.
func (s *Scores) Discount(class, power int) {
	s.Sum[class] -= int32(float64(power*Unit) * math.Sqrt(float64(s.Features)))
}

// Best returns the likeliest of count classes that start at first, counted from first.
func (s *Scores) Best(first, count int) int {
	best := first
	for class := first + 1; class < first+count; class++ {
		if s.Sum[class] > s.Sum[best] {
			best = class
		}
	}
	return best - first
}
