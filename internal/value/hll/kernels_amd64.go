package hll

import "golang.org/x/sys/cpu"

// Vectorised reports whether vector kernels are in use.
func Vectorised() bool { return cpu.X86.HasAVX2 }

func hasAVX512() bool { return cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI }

func mergeDense(r *Registers, d *dense) {
	switch {
	case hasAVX512():
		mergeDenseAVX512(r, d)
	case Vectorised():
		mergeDenseAVX2(r, d)
	default:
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
			counts := countFour(block, rank)
			for range 4 {
				n := int(uint16(counts))
				h[rank] += n
				rank, left, counts = rank+1, left-n, counts>>16
			}
		}
	}
}

// countFour counts the registers that hold first and each of the next three values, in 16 bits each.
func countFour(block *tallyBlock, first int) uint64 {
	if hasAVX512() {
		return countFourAVX512(block, first)
	}
	return countFourAVX2(block, first)
}

// leap is sparse.approach in longer steps, which that then finishes. It is given a whole sketch, because it tells
// a run's second byte by the two bytes before it.
func leap(sketch []byte, from place, index int) place {
	const stepBytes = 32
	isTagged := func(at int) bool { return sketch[headerBytes+at]&^63 == longZerosTag }
	steps := (len(sketch) - headerBytes - from.at - 1) / stepBytes
	if steps < 2 || !Vectorised() || isTagged(-1) {
		return from
	}
	skipped, registers := skipRunsAVX2(&sketch[headerBytes+from.at], steps, index-from.index)
	to := place{from.at + skipped, from.index + registers}
	if isTagged(to.at-1) && !isTagged(to.at-2) {
		to.at++
	}
	return to
}

// skipRunsAVX2 takes up to some steps, for as long as the runs that start in them have at most limit registers. It
// returns the bytes and registers of all but the last step that it takes.
//
//go:noescape
func skipRunsAVX2(runs *byte, steps, limit int) (bytes, registers int)

//go:noescape
func mergeDenseAVX512(r *Registers, d *dense)

//go:noescape
func mergeDenseAVX2(r *Registers, d *dense)

//go:noescape
func packDenseAVX2(d *dense, r *Registers)

//go:noescape
func countFourAVX512(block *tallyBlock, first int) uint64

//go:noescape
func countFourAVX2(block *tallyBlock, first int) uint64
