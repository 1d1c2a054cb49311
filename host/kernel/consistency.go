package kernel

import (
	"errors"

	"github.com/ancientos/ancient/host/zeus"
)

// longestCheckpoint is several times the size of a real one.
const longestCheckpoint = 1024

// Consistency lets a client replace the checkpoint that it kept.
type Consistency struct {
	// Checkpoint is the latest one.
	Checkpoint string
	// Proof is the RFC 6962 consistency proof from the kept checkpoint to that
	// one, as hashes in base64. It is empty if they cover the same records.
	Proof []string
	// Problem says why there is no proof. The client must then keep what it has.
	Problem string
}

// Consistency proves that the log begins with the records of a kept checkpoint.
func (s *Session) Consistency(kept string) (c Consistency, err error) {
	if len(kept) > longestCheckpoint {
		return c, errorf(CodeMalformed, "that is too long for a checkpoint")
	}
	latest, proof, err := s.k.log.ProveFrom(kept)
	if found, ok := errors.AsType[*zeus.Break](err); ok {
		c.Problem, err = found.Problem, nil
	}
	c.Checkpoint = latest.Note
	for _, hash := range proof {
		c.Proof = append(c.Proof, hash.String())
	}
	return c, err
}
