package bitmap

import (
	"encoding/binary"
	"math/bits"
)

func countPortable(b []byte) (total int) {
	for ; len(b) >= 8; b = b[8:] {
		total += bits.OnesCount64(binary.LittleEndian.Uint64(b))
	}
	for _, c := range b {
		total += bits.OnesCount8(c)
	}
	return total
}

// applyPortable combines two slices that are as long as dst, by And, Or, Xor or Diff. Either may be dst itself.
func applyPortable(op Operator, dst, a, b []byte) {
	le := binary.LittleEndian
	for ; len(dst) >= 8 && len(a) >= 8 && len(b) >= 8; dst, a, b = dst[8:], a[8:], b[8:] {
		le.PutUint64(dst, op.ofWords(le.Uint64(a), le.Uint64(b)))
	}
	for i := range dst {
		dst[i] = byte(op.ofWords(uint64(a[i]), uint64(b[i])))
	}
}

func (op Operator) ofWords(a, b uint64) uint64 {
	switch op {
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	default:
		return a &^ b
	}
}
