package hll

import "golang.org/x/sys/cpu"

// Vectorised reports whether vector kernels are in use.
func Vectorised() bool { return cpu.X86.HasAVX2 }

func mergeDense(r *Registers, d *dense) {
	if Vectorised() {
		mergeDenseAVX2(r, d)
	} else {
		mergeDensePortable(r, d)
	}
}

func packDense(d *dense, r *Registers) {
	if Vectorised() {
		packDenseAVX2(d, r)
	} else {
		packDensePortable(d, r)
	}
}

// A tallyBlock has few enough vectors for a byte to count the matches in one lane.
type tallyBlock [4096]uint8

// tally compares every register with four values at a time, until all are accounted for. Real sketches have
// about twenty values, so that is several times quicker than an increment for each register.
func tally(h *histogram, r *Registers) {
	if !Vectorised() {
		tallyPortable(h, r)
		return
	}
	for at := 0; at < len(r); at += len(tallyBlock{}) {
		block := (*tallyBlock)(r[at:])
		for rank, left := 0, len(block); left > 0; {
			counts := countFourAVX2(block, rank)
			for range 4 {
				n := int(uint16(counts))
				h[rank] += n
				rank, left, counts = rank+1, left-n, counts>>16
			}
		}
	}
}

//go:noescape
func mergeDenseAVX2(r *Registers, d *dense)

//go:noescape
func packDenseAVX2(d *dense, r *Registers)

// countFourAVX2 counts the registers that hold first and each of the next three values, in 16 bits each.
//
//go:noescape
func countFourAVX2(block *tallyBlock, first int) uint64
