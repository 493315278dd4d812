package bitmap

import "golang.org/x/sys/cpu"

// strideBytes is the most that a kernel takes in one turn of its loop. Each must be given a positive multiple of that.
const strideBytes = 256

func count(b []byte) int {
	switch n := len(b) &^ (strideBytes - 1); {
	case n > 0 && cpu.X86.HasAVX512VPOPCNTDQ:
		return countAVX512(&b[0], n) + countPortable(b[n:])
	case n > 0 && cpu.X86.HasAVX2:
		return countAVX2(&b[0], n) + countPortable(b[n:])
	}
	return countPortable(b)
}

func apply(op Operator, dst, a, b []byte) {
	n := len(dst) &^ (strideBytes - 1)
	switch a, b = a[:len(dst)], b[:len(dst)]; {
	case n == 0 || !cpu.X86.HasAVX2:
		n = 0
	case op == And:
		andAVX2(&dst[0], &a[0], &b[0], n)
	case op == Or:
		orAVX2(&dst[0], &a[0], &b[0], n)
	case op == Xor:
		xorAVX2(&dst[0], &a[0], &b[0], n)
	default:
		diffAVX2(&dst[0], &a[0], &b[0], n)
	}
	applyPortable(op, dst[n:], a[n:], b[n:])
}

//go:noescape
func countAVX512(b *byte, n int) int

//go:noescape
func countAVX2(b *byte, n int) int

//go:noescape
func andAVX2(dst, a, b *byte, n int)

//go:noescape
func orAVX2(dst, a, b *byte, n int)

//go:noescape
func xorAVX2(dst, a, b *byte, n int)

//go:noescape
func diffAVX2(dst, a, b *byte, n int)
