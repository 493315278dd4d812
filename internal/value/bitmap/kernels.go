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
	// Each operator is a choice among a, b and a&b, to be added without carries.
	const all = ^uint64(0)
	masks := [...][3]uint64{And: {0, 0, all}, Or: {all, all, all}, Xor: {all, all, 0}, Diff: {all, 0, all}}[op]
	ofWords := func(a, b uint64) uint64 { return a&masks[0] ^ b&masks[1] ^ a&b&masks[2] }
	le := binary.LittleEndian
	for ; len(dst) >= 8 && len(a) >= 8 && len(b) >= 8; dst, a, b = dst[8:], a[8:], b[8:] {
		le.PutUint64(dst, ofWords(le.Uint64(a), le.Uint64(b)))
	}
	for i := range dst {
		dst[i] = byte(ofWords(uint64(a[i]), uint64(b[i])))
	}
}
