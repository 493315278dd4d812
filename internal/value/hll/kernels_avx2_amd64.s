#include "textflag.h"
#include "kernels_amd64.h"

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
	SUM_Y0
	VZEROUPPER
	MOVQ         AX, ret+16(FP)
	RET

// func skipRunsAVX2(runs *byte, steps, limit int) (bytes, registers int)
TEXT ·skipRunsAVX2(SB), NOSPLIT, $0-40
	MOVQ  runs+0(FP), SI
	MOVQ  steps+8(FP), CX
	MOVQ  limit+16(FP), DX
	BROADCAST(0x3f3f3f3f, X8, Y8)
	BROADCAST(0x3c3c3c3c, X9, Y9)
	BROADCAST(0x01010101, X10, Y10)
	VPXOR Y11, Y11, Y11
	XORL  R8, R8                    // bytes passed
	XORL  R9, R9                    // registers passed
	XORL  R10, R10                  // the same two, a step before
	XORL  R11, R11

loop:
	// A byte with the tag of a long run is above 63 as a signed number.
	VMOVDQU  (SI)(R8*1), Y0
	VMOVDQU  -1(SI)(R8*1), Y2
	VMOVDQU  -2(SI)(R8*1), Y3
	VPCMPGTB Y8, Y0, Y1
	VPCMPGTB Y8, Y2, Y2
	VPCMPGTB Y8, Y3, Y3
	VPAND    Y1, Y2, Y4
	VPTEST   Y3, Y4
	JNZ      done                   // three in a row, which edits never leave
	VPANDN   Y1, Y2, Y1             // the first bytes of long runs
	VPANDN   Y2, Y3, Y2             // their second bytes

	VPCMPGTB Y0, Y11, Y3
	VPAND    Y9, Y3, Y3
	VPAND    Y8, Y0, Y0
	VPANDN   Y0, Y3, Y0             // the bits of length in each first byte
	VPAND    Y0, Y1, Y4             // which for a long run are the high ones
	VPANDN   Y0, Y1, Y0
	VPADDB   Y10, Y0, Y0
	VPANDN   Y0, Y2, Y0
	VPAND    1(SI)(R8*1), Y1, Y1

	VPSADBW Y11, Y0, Y0
	VPSADBW Y11, Y1, Y1
	VPSADBW Y11, Y4, Y4
	VPSLLQ  $8, Y4, Y4
	VPADDQ  Y1, Y0, Y0
	VPADDQ  Y4, Y0, Y0
	SUM_Y0
	ADDQ    R9, AX
	CMPQ    AX, DX
	JGT     done
	MOVQ    R8, R10
	MOVQ    R9, R11
	MOVQ    AX, R9
	ADDQ    $32, R8
	DECQ    CX
	JNZ     loop

done:
	VZEROUPPER
	MOVQ R10, bytes+24(FP)
	MOVQ R11, registers+32(FP)
	RET
