//go:build !amd64

package slot

const canMultiply = false

func multiply(*byte, int) (crc, braces uint32) { panic("slot: no carry-less multiplication") }
