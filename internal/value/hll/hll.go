package hll

import (
	"encoding/binary"
	"errors"

	"github.com/sorreldb/sorrel/internal/value"
)

const (
	indexBits = 14
	// RegisterCount is the number of registers in a sketch.
	RegisterCount = 1 << indexBits
	registerBits  = 6
	registerMask  = 1<<registerBits - 1

	magic       = "HYLL"
	formAt      = 4
	countAt     = 8
	staleAt     = 15
	staleBit    = 0x80
	headerBytes = 16

	denseForm  = 0
	sparseForm = 1

	// DenseBytes is the length of a sketch in the dense form.
	DenseBytes = headerBytes + RegisterCount*registerBits/8
	// Empty is a new sketch. Its count is stale, as that of one just made by Redis is.
	Empty = magic + "\x01\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x80" + "\x7f\xff"
)

// ErrDamaged is the error for a sparse form whose runs do not add up.
var ErrDamaged = errors.New("INVALIDOBJ Corrupted HLL object detected")

// Sketch is a handle on a HyperLogLog. It is valid while the body changes only through it.
type Sketch struct {
	body  value.Body
	bytes []byte
}

// Open returns the sketch in a body, or false if its header or length shows that it is none.
func Open(body value.Body) (Sketch, bool) {
	b := body.Bytes()
	return Sketch{body, b}, len(b) >= headerBytes && string(b[:len(magic)]) == magic &&
		(b[formAt] == sparseForm || b[formAt] == denseForm && len(b) == DenseBytes)
}

// IsDense reports whether the sketch has the dense form, which it never leaves.
func (s *Sketch) IsDense() bool { return s.bytes[formAt] == denseForm }

func (s *Sketch) dense() *dense    { return (*dense)(s.bytes[headerBytes:]) }
func (s *Sketch) sparse() sparse   { return s.bytes[headerBytes:] }
func (s *Sketch) invalidateCount() { s.bytes[staleAt] |= staleBit }

// CachedCount returns the count in the header, or false if it is stale.
func (s *Sketch) CachedCount() (int64, bool) {
	return int64(binary.LittleEndian.Uint64(s.bytes[countAt:])), s.bytes[staleAt]&staleBit == 0
}

// CacheCount puts a count in the header.
func (s *Sketch) CacheCount(n int64) { binary.LittleEndian.PutUint64(s.bytes[countAt:], uint64(n)) }

// Add adds an element, and reports whether that changed a register. A sparse form that would grow past
// maxSparseBytes becomes dense. After an error nothing has changed.
func (s *Sketch) Add(element []byte, maxSparseBytes int) (changed bool, err error) {
	index, rank := locate(element)
	if s.IsDense() {
		changed = s.dense().raise(index, rank)
	} else {
		changed, err = s.raiseSparse(&place{}, index, rank, maxSparseBytes)
	}
	if changed {
		s.invalidateCount()
	}
	return changed, err
}

// MergeInto raises each of r to the sketch's register.
func (s *Sketch) MergeInto(r *Registers) error {
	if s.IsDense() {
		mergeDense(r, s.dense())
		return nil
	}
	return s.sparse().mergeInto(r)
}

// MakeDense gives a sparse sketch the dense form.
func (s *Sketch) MakeDense() error {
	var r Registers
	err := s.MergeInto(&r)
	if err == nil {
		s.writeDense(&r)
	}
	return err
}

func (s *Sketch) writeDense(r *Registers) {
	s.bytes = s.body.Resize(DenseBytes)
	s.bytes[formAt] = denseForm
	packDense(s.dense(), r)
}

// Assign gives the sketch registers into which it has been merged. Unless toDense is set, a sparse one stays so
// for as long as it would under Add.
func (s *Sketch) Assign(r *Registers, toDense bool, maxSparseBytes int) {
	if !toDense && !s.IsDense() && !s.spellAfresh(r, maxSparseBytes) {
		s.raiseAll(r, maxSparseBytes)
	}
	if toDense || s.IsDense() {
		s.writeDense(r)
	}
	s.invalidateCount()
}
