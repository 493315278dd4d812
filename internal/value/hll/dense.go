package hll

import "encoding/binary"

// dense is what follows the header in the dense form.
type dense [DenseBytes - headerBytes]byte

// DenseOffset returns where an element's register is in a dense sketch.
func DenseOffset(element []byte) int {
	index, _ := locate(element)
	return headerBytes + index*registerBits/8
}

// raise sets a register unless it is already as high, and reports whether it did.
func (d *dense) raise(index int, rank uint8) bool {
	bit := uint(index) * registerBits
	at := min(bit/8, uint(len(d))-2) // the last register has no byte after it
	pair, shift := binary.LittleEndian.Uint16(d[at:]), (bit-8*at)&15
	if uint8(pair>>shift)&registerMask >= rank {
		return false
	}
	binary.LittleEndian.PutUint16(d[at:], pair&^(registerMask<<shift)|uint16(rank)<<shift)
	return true
}

func mergeDensePortable(r *Registers, d *dense) {
	for i := range RegisterCount / 4 {
		from, to := (*[3]byte)(d[3*i:]), (*[4]byte)(r[4*i:])
		to[0] = max(to[0], from[0]&registerMask)
		to[1] = max(to[1], (from[0]>>6|from[1]<<2)&registerMask)
		to[2] = max(to[2], (from[1]>>4|from[2]<<4)&registerMask)
		to[3] = max(to[3], from[2]>>2)
	}
}

func packDensePortable(d *dense, r *Registers) {
	for i := range RegisterCount / 4 {
		from, to := (*[4]byte)(r[4*i:]), (*[3]byte)(d[3*i:])
		to[0], to[1], to[2] = from[0]|from[1]<<6, from[1]>>2|from[2]<<4, from[2]>>4|from[3]<<2
	}
}
