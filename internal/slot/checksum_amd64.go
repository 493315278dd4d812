package slot

import "golang.org/x/sys/cpu"

var canMultiply = cpu.X86.HasAVX && cpu.X86.HasPCLMULQDQ

// multiply is checksum by carry-less multiplication, 16 bytes at a step. The CRC is the low half of crc, and braces is
// not 0 if there is a { among the bytes.
//
//go:noescape
func multiply(p *byte, n int) (crc, braces uint32)
