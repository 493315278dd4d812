//go:build !amd64

package bitmap

func count(b []byte) int { return countPortable(b) }

func apply(op Operator, dst, a, b []byte) { applyPortable(op, dst, a, b) }
