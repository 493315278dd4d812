#include "textflag.h"

// Three bytes hold four registers. spread gives each three a 32-bit word, as bytes 0, 1, 1, 2, so that each half
// of the word has two whole registers. The upper lane's twelve bytes are the last of its sixteen.
DATA spread<>+0(SB)/8, $0x0504040302010100
DATA spread<>+8(SB)/8, $0x0b0a0a0908070706
DATA spread<>+16(SB)/8, $0x0908080706050504
DATA spread<>+24(SB)/8, $0x0f0e0e0d0c0b0b0a
GLOBL spread<>(SB), RODATA|NOPTR, $32

// gather takes the low three bytes of each 32-bit word.
DATA gather<>+0(SB)/8, $0x0908060504020100
DATA gather<>+8(SB)/8, $0x808080800e0d0c0a
GLOBL gather<>(SB), RODATA|NOPTR, $16

#define BROADCAST(word, X, Y) \
	MOVL         $word, AX; \
	VMOVD        AX, X; \
	VPBROADCASTD X, Y

// func mergeDenseAVX2(r *Registers, d *dense)
TEXT ·mergeDenseAVX2(SB), NOSPLIT, $0-16
	MOVQ    r+0(FP), DI
	MOVQ    d+8(FP), SI
	VMOVDQU spread<>(SB), Y2
	BROADCAST(0x00010010, X3, Y3)
	BROADCAST(0x003f003f, X4, Y4)
	BROADCAST(0x3f003f00, X5, Y5)
	MOVQ    $512, CX

loop:
	VMOVDQU     (SI), X0
	VINSERTI128 $1, 8(SI), Y0, Y0
	VPSHUFB     Y2, Y0, Y0
	VPMULLW     Y3, Y0, Y0         // every half now has its registers at bits 4 and 10
	VPSRLW      $2, Y0, Y1
	VPSRLW      $4, Y0, Y0
	VPAND       Y5, Y1, Y1
	VPAND       Y4, Y0, Y0
	VPOR        Y1, Y0, Y0
	VPMAXUB     (DI), Y0, Y0
	VMOVDQU     Y0, (DI)
	ADDQ        $24, SI
	ADDQ        $32, DI
	DECQ        CX
	JNZ         loop

	VZEROUPPER
	RET

// func packDenseAVX2(d *dense, r *Registers)
TEXT ·packDenseAVX2(SB), NOSPLIT, $0-16
	MOVQ           d+0(FP), DI
	MOVQ           r+8(FP), SI
	VBROADCASTI128 gather<>(SB), Y2
	BROADCAST(0x40014001, X3, Y3)
	BROADCAST(0x10000001, X4, Y4)
	MOVQ           $512, CX

loop:
	VMOVDQU      (SI), Y0
	VPMADDUBSW   Y3, Y0, Y0        // pairs of registers, as 12 bits
	VPMADDWD     Y4, Y0, Y0        // pairs of those, as 24
	VPSHUFB      Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VMOVDQU      X0, (DI)
	VMOVQ        X1, 12(DI)
	VPEXTRD      $2, X1, 20(DI)
	ADDQ         $32, SI
	ADDQ         $24, DI
	DECQ         CX
	JNZ          loop

	VZEROUPPER
	RET

// MATCH adds to each byte of count the matches of a value in Y8 and Y9.
#define MATCH(value, count) \
	VPCMPEQB Y8, value, Y10; \
	VPCMPEQB Y9, value, Y11; \
	VPADDB   Y11, Y10, Y10; \
	VPSUBB   Y10, count, count

// FOLD adds the bytes of count into one 16-bit field of each word of Y0.
#define FOLD(count, shift) \
	VPSADBW Y8, count, count; \
	VPSLLQ  $shift, count, count; \
	VPOR    count, Y0, Y0

// func countFourAVX2(block *tallyBlock, first int) uint64
TEXT ·countFourAVX2(SB), NOSPLIT, $0-24
	MOVQ         block+0(FP), SI
	MOVQ         first+8(FP), AX
	VMOVQ        AX, X4
	VPBROADCASTB X4, Y4
	VPCMPEQB     Y8, Y8, Y8
	VPSUBB       Y8, Y4, Y5
	VPSUBB       Y8, Y5, Y6
	VPSUBB       Y8, Y6, Y7
	VPXOR        Y0, Y0, Y0
	VPXOR        Y1, Y1, Y1
	VPXOR        Y2, Y2, Y2
	VPXOR        Y3, Y3, Y3
	MOVQ         $64, CX

loop:
	VMOVDQU (SI), Y8
	VMOVDQU 32(SI), Y9
	MATCH(Y4, Y0)
	MATCH(Y5, Y1)
	MATCH(Y6, Y2)
	MATCH(Y7, Y3)
	ADDQ    $64, SI
	DECQ    CX
	JNZ     loop

	VPXOR        Y8, Y8, Y8
	VPSADBW      Y8, Y0, Y0
	FOLD(Y1, 16)
	FOLD(Y2, 32)
	FOLD(Y3, 48)
	VEXTRACTI128 $1, Y0, X1
	VPADDQ       X1, X0, X0
	VPSRLDQ      $8, X0, X1
	VPADDQ       X1, X0, X0
	VMOVQ        X0, AX
	VZEROUPPER
	MOVQ         AX, ret+16(FP)
	RET
