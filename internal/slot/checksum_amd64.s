#include "textflag.h"

// With P for the CRC's polynomial, these are x^128 and x^192 mod P; x^16 and x^80 mod P; and x^80 / P and P, both without
// their highest term.
DATA factors<>+0(SB)/8, $0xaefc
DATA factors<>+8(SB)/8, $0x650b
DATA factors<>+16(SB)/8, $0x1021
DATA factors<>+24(SB)/8, $0xeb23
DATA factors<>+32(SB)/8, $0x11303471a041b343
DATA factors<>+40(SB)/8, $0x1021
GLOBL factors<>(SB), RODATA|NOPTR, $48

DATA braces<>+0(SB)/8, $0x7b7b7b7b7b7b7b7b
DATA braces<>+8(SB)/8, $0x7b7b7b7b7b7b7b7b
GLOBL braces<>(SB), RODATA|NOPTR, $16

// The 16 bytes from offset 16-n reverse the first n bytes of a register, and clear the rest.
DATA reversals<>+0(SB)/8, $0x08090a0b0c0d0e0f
DATA reversals<>+8(SB)/8, $0x0001020304050607
DATA reversals<>+16(SB)/8, $-1
DATA reversals<>+24(SB)/8, $-1
GLOBL reversals<>(SB), RODATA|NOPTR, $32

// func multiply(p *byte, n int) (crc, braces uint32)
TEXT ·multiply(SB), NOSPLIT, $0-24
	MOVQ       p+0(FP), SI
	MOVQ       n+8(FP), DX
	LEAQ       (SI)(DX*1), DI
	MOVQ       DX, CX
	NEGQ       CX
	ANDQ       $15, CX // what the first step lacks of 16 bytes: zeros in front do not change this CRC
	LEAQ       reversals<>(SB), BX
	CMPQ       DX, $16
	JAE        long
	MOVQ       (SI), AX
	BSWAPQ     AX
	SHLQ       $3, CX
	SHRQ       $1, AX // in two shifts, since the count can be 64
	DECQ       CX
	SHRQ       CX, AX
	MOVQ       -8(DI), DX
	BSWAPQ     DX
	VMOVQ      DX, X0
	VPINSRQ    $1, AX, X0, X0
	VPCMPEQB   braces<>(SB), X0, X1
	JMP        reduce

long:
	VMOVDQU    (SI), X0
	VPCMPEQB   braces<>(SB), X0, X1
	VPSHUFB    (BX)(CX*1), X0, X0
	SUBQ       CX, SI
	JMP        more

fold:
	VMOVDQU    (SI), X2
	VPCMPEQB   braces<>(SB), X2, X3
	VPOR       X3, X1, X1
	VPSHUFB    (BX), X2, X2
	VPCLMULQDQ $0x00, factors<>(SB), X0, X3
	VPCLMULQDQ $0x11, factors<>(SB), X0, X0
	VPXOR      X2, X3, X3
	VPXOR      X3, X0, X0

more:
	ADDQ       $16, SI
	CMPQ       SI, DI
	JB         fold

reduce: // to 80 bits, and then by Barrett's method
	VPCLMULQDQ $0x00, factors<>+16(SB), X0, X2
	VPCLMULQDQ $0x11, factors<>+16(SB), X0, X0
	VPXOR      X2, X0, X0
	VPSRLDQ    $2, X0, X2
	VPCLMULQDQ $0x00, factors<>+32(SB), X2, X3
	VPSRLDQ    $8, X3, X3
	VPXOR      X2, X3, X3
	VPCLMULQDQ $0x10, factors<>+32(SB), X3, X3
	VPXOR      X3, X0, X0
	VMOVD      X0, AX
	MOVL       AX, crc+16(FP)
	VPMOVMSKB  X1, AX
	MOVL       AX, braces+20(FP)
	RET
