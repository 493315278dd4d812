//go:build !amd64

package hll

// Vectorised reports whether vector kernels are in use.
func Vectorised() bool { return false }

func mergeDense(r *Registers, d *dense) { mergeDensePortable(r, d) }
func packDense(d *dense, r *Registers)  { packDensePortable(d, r) }
func tally(h *histogram, r *Registers)  { tallyPortable(h, r) }

func leap(_ []byte, from place, _ int) place { return from }
