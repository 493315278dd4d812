#include "textflag.h"
#include "kernels_amd64.h"

// spreadWide gives each six bytes a 64-bit word.
DATA spreadWide<>+0(SB)/8, $0x0000050403020100
DATA spreadWide<>+8(SB)/8, $0x00000b0a09080706
DATA spreadWide<>+16(SB)/8, $0x000011100f0e0d0c
DATA spreadWide<>+24(SB)/8, $0x0000171615141312
DATA spreadWide<>+32(SB)/8, $0x00001d1c1b1a1918
DATA spreadWide<>+40(SB)/8, $0x0000232221201f1e
DATA spreadWide<>+48(SB)/8, $0x0000292827262524
DATA spreadWide<>+56(SB)/8, $0x00002f2e2d2c2b2a
GLOBL spreadWide<>(SB), RODATA|NOPTR, $64

// func mergeDenseAVX512(r *Registers, d *dense)
TEXT ·mergeDenseAVX512(SB), NOSPLIT, $0-16
	MOVQ         r+0(FP), DI
	MOVQ         d+8(FP), SI
	VMOVDQU64    spreadWide<>(SB), Z2
	MOVQ         $0x2a241e18120c0600, AX // where each register starts in its word
	VPBROADCASTQ AX, Z3
	MOVL         $0x3f, AX
	VPBROADCASTB AX, Z4
	MOVL         $0xfff, AX              // load 48 bytes and no more
	KMOVW        AX, K1
	MOVQ         $256, CX

loop:
	VMOVDQU32.Z    (SI), K1, Z0
	VPERMB         Z0, Z2, Z0
	VPMULTISHIFTQB Z0, Z3, Z0
	VPANDQ         Z4, Z0, Z0
	VPMAXUB        (DI), Z0, Z0
	VMOVDQU64      Z0, (DI)
	ADDQ           $48, SI
	ADDQ           $64, DI
	DECQ           CX
	JNZ            loop

	VZEROUPPER
	RET

#define MATCH_WIDE(value, mask, count) \
	VPCMPEQB Z8, value, mask; \
	VPSUBB   Z9, count, mask, count

#define FOLD_WIDE(count, shift) \
	VPSADBW Z8, count, count; \
	VPSLLQ  $shift, count, count; \
	VPORQ   count, Z0, Z0

// func countFourAVX512(block *tallyBlock, first int) uint64
TEXT ·countFourAVX512(SB), NOSPLIT, $0-24
	MOVQ         block+0(FP), SI
	MOVQ         first+8(FP), AX
	VPBROADCASTB AX, Z4
	MOVL         $-1, AX
	VPBROADCASTB AX, Z9
	VPSUBB       Z9, Z4, Z5
	VPSUBB       Z9, Z5, Z6
	VPSUBB       Z9, Z6, Z7
	VPXOR        X0, X0, X0
	VPXOR        X1, X1, X1
	VPXOR        X2, X2, X2
	VPXOR        X3, X3, X3
	MOVQ         $64, CX

loop:
	VMOVDQU64 (SI), Z8
	MATCH_WIDE(Z4, K1, Z0)
	MATCH_WIDE(Z5, K2, Z1)
	MATCH_WIDE(Z6, K3, Z2)
	MATCH_WIDE(Z7, K4, Z3)
	ADDQ      $64, SI
	DECQ      CX
	JNZ       loop

	VPXOR         X8, X8, X8
	VPSADBW       Z8, Z0, Z0
	FOLD_WIDE(Z1, 16)
	FOLD_WIDE(Z2, 32)
	FOLD_WIDE(Z3, 48)
	VEXTRACTI64X4 $1, Z0, Y1
	VPADDQ        Y1, Y0, Y0
	SUM_Y0
	VZEROUPPER
	MOVQ          AX, ret+16(FP)
	RET
