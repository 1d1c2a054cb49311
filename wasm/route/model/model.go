// Package model is the router's learned part: a linear classifier over hashed
// features, with one byte for each weight. build/train writes weights.bin.
package model

import (
	_ "embed" // the weights
	"math"

	"github.com/ancientos/ancient/wasm/card"
)

// Classes is how many intents the model tells apart. The two Lich intents are
// not among them: only the grammar decides those.
const Classes = 16

// Intents lists the classes in the order of their weights.
var Intents = [Classes]card.Intent{
	card.OperationalAwareness, card.CoordinationAwareness, card.TopologyInspection, card.ReplayInspection,
	card.CapabilityInspection, card.GovernanceInspection, card.WorkflowStateAnalysis,
	card.CoordinationProposalReview, card.ConstitutionalInspection, card.PendingApprovals, card.AdvisorySynthesis,
	card.ExecutionRequest, card.MutationRequest, card.DangerousMutationRequest,
	card.ConversationalAssent, card.Unknown,
}

// Positions in Intents. The questions come before Execution.
const (
	Advisory = iota + 10
	Execution
	Mutation
	Dangerous
	Assent
	Unknown
)

// The layout of weights.bin: Buckets buckets of Ways 16-bit tags, then one row
// of Classes weights for each tag. A weight is stored plus Zero.
const (
	Buckets = 1 << 12
	Ways    = 4
	Zero    = 128
	// Unit is the weight that multiplies the odds by e, in a message of one feature.
	Unit = 4

	rowsOffset = Buckets * Ways * 2
	fileSize   = rowsOffset + Buckets*Ways*Classes
)

//go:embed weights.bin
var weights string

// Place returns the bucket and the tag, never zero, of a feature's key.
func Place(key uint32) (bucket int, tag uint16) {
	return int(key>>16) % Buckets, uint16(key) | 1
}

// Encode lays out a weights file. Of the keys that compete for a bucket, the first ones stay.
func Encode(keys []uint32, rows [][Classes]int8) []byte {
	file := make([]byte, fileSize)
	var filled [Buckets]int
	for i, key := range keys {
		bucket, tag := Place(key)
		if filled[bucket] == Ways {
			continue
		}
		slot := bucket*Ways + filled[bucket]
		filled[bucket]++
		file[slot*2], file[slot*2+1] = byte(tag), byte(tag>>8)
		for class, weight := range rows[i] {
			file[rowsOffset+slot*Classes+class] = byte(int(weight) + Zero)
		}
	}
	return file
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// row returns the offset of a feature's weights, or 0 if it has none.
func row(key uint32) uint32 {
	bucket, tag := Place(key)
	tags := load64(weights[bucket*Ways*2:])
	for at := rowsOffset + bucket*Ways*Classes; tags != 0; at, tags = at+Classes, tags>>16 {
		if uint16(tags) == tag {
			return uint32(at)
		}
	}
	return 0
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

// Weigh adds the evidence of the features, and replaces the key of each by the
// place of its weights, for Lean.
func (s *Scores) Weigh(features []Feature) {
	// Four classes share each sum, in lanes of 16 bits that 256 rows cannot overflow.
	const lanes, batch = 0x00ff00ff00ff00ff, 256
	s.Features += int32(len(features))
	for len(features) > 0 {
		part := features[:min(batch, len(features))]
		features = features[len(part):]
		var evenLow, oddLow, evenHigh, oddHigh uint64
		var offset int32
		for i := range part {
			at := row(part[i].Key)
			if part[i].Key = at; at == 0 {
				continue
			}
			both := weights[at : at+Classes]
			low, high := load64(both), load64(both[8:])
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

// Lean is how much a feature that has been weighed favours one class over another.
func (f Feature) Lean(class, over int) int32 {
	if f.Key == 0 {
		return 0
	}
	return int32(weights[int(f.Key)+class]) - int32(weights[int(f.Key)+over])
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
