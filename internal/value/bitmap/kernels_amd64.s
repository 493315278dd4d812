#include "textflag.h"

// The processor's own prefetching stops at the end of each page, so the kernels ask for what is some way ahead.
#define PREFETCH(base, ahead) \
	PREFETCHT0 ahead(base); \
	PREFETCHT0 (ahead+64)(base)

// The number of bits in each of the 16 nibbles.
DATA nibbleCounts<>+0(SB)/8, $0x0302020102010100
DATA nibbleCounts<>+8(SB)/8, $0x0403030203020201
GLOBL nibbleCounts<>(SB), RODATA|NOPTR, $16

// SUM_Y0 puts the sum of the four words of Y0 in AX.
#define SUM_Y0 \
	VEXTRACTI128 $1, Y0, X1; \
	VPADDQ       X1, X0, X0; \
	VPSRLDQ      $8, X0, X1; \
	VPADDQ       X1, X0, X0; \
	VMOVQ        X0, AX; \
	VZEROUPPER

// func countAVX512(b *byte, n int) int
TEXT ·countAVX512(SB), NOSPLIT, $0-24
	MOVQ   b+0(FP), SI
	MOVQ   n+8(FP), CX
	VPXORQ Z0, Z0, Z0

	// Four quarters side by side keep more cache misses in flight than one stream does.
	SHRQ $2, CX
	MOVQ CX, DX
	LEAQ (DX)(DX*2), BX

loop:
	PREFETCHT0 1024(SI)
	PREFETCHT0 1024(SI)(DX*1)
	PREFETCHT0 1024(SI)(DX*2)
	PREFETCHT0 1024(SI)(BX*1)
	VPOPCNTQ (SI), Z1
	VPOPCNTQ (SI)(DX*1), Z2
	VPOPCNTQ (SI)(DX*2), Z3
	VPOPCNTQ (SI)(BX*1), Z4
	VPADDQ   Z1, Z2, Z1
	VPADDQ   Z3, Z4, Z3
	VPADDQ   Z1, Z3, Z1
	VPADDQ   Z1, Z0, Z0
	ADDQ     $64, SI
	SUBQ     $64, CX
	JNZ      loop

	VEXTRACTI64X4 $1, Z0, Y1
	VPADDQ        Y1, Y0, Y0
	SUM_Y0
	MOVQ          AX, ret+16(FP)
	RET

// COUNT_BYTES looks up both nibbles of 32 bytes, and leaves each byte's count in out.
#define COUNT_BYTES(offset, out) \
	VMOVDQU offset(SI), out; \
	VPSRLW  $4, out, Y5; \
	VPAND   Y7, out, out; \
	VPAND   Y7, Y5, Y5; \
	VPSHUFB out, Y6, out; \
	VPSHUFB Y5, Y6, Y5; \
	VPADDB  Y5, out, out

// func countAVX2(b *byte, n int) int
TEXT ·countAVX2(SB), NOSPLIT, $0-24
	MOVQ           b+0(FP), SI
	MOVQ           n+8(FP), CX
	VBROADCASTI128 nibbleCounts<>(SB), Y6
	MOVQ           $0x0f, AX
	VMOVQ          AX, X7
	VPBROADCASTB   X7, Y7
	VPXOR          Y0, Y0, Y0
	VPXOR          Y8, Y8, Y8

loop:
	PREFETCH(SI, 8192)
	COUNT_BYTES(0, Y1)
	COUNT_BYTES(32, Y2)
	COUNT_BYTES(64, Y3)
	COUNT_BYTES(96, Y4)
	VPADDB  Y2, Y1, Y1
	VPADDB  Y4, Y3, Y3
	VPADDB  Y3, Y1, Y1
	VPSADBW Y8, Y1, Y1
	VPADDQ  Y1, Y0, Y0
	ADDQ    $128, SI
	SUBQ    $128, CX
	JNZ     loop

	SUM_Y0
	MOVQ AX, ret+16(FP)
	RET

#define APPLY_VECTOR(OP, offset) \
	VMOVDQU offset(DX), Y0; \
	OP      offset(SI), Y0, Y0; \
	VMOVDQU Y0, offset(DI)

// APPLY combines CX bytes at SI and DX into DI.
#define APPLY(OP) \
loop: \
	PREFETCH(SI, 2048); \
	PREFETCH(DX, 2048); \
	PREFETCH(DI, 2048); \
	APPLY_VECTOR(OP, 0); \
	APPLY_VECTOR(OP, 32); \
	APPLY_VECTOR(OP, 64); \
	APPLY_VECTOR(OP, 96); \
	ADDQ $128, SI; \
	ADDQ $128, DX; \
	ADDQ $128, DI; \
	SUBQ $128, CX; \
	JNZ  loop; \
	VZEROUPPER

// func andAVX2(dst, a, b *byte, n int)
TEXT ·andAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	APPLY(VPAND)
	RET

// func orAVX2(dst, a, b *byte, n int)
TEXT ·orAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	APPLY(VPOR)
	RET

// func xorAVX2(dst, a, b *byte, n int)
TEXT ·xorAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	APPLY(VPXOR)
	RET

// func diffAVX2(dst, a, b *byte, n int)
TEXT ·diffAVX2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX
	APPLY(VPANDN)
	RET
