#include "textflag.h"

// func foldCLMUL(sum uint64, data *byte, n int, factors *[2]uint64, rest *[16]byte)
TEXT ·foldCLMUL(SB), NOSPLIT, $0-40
	MOVQ  sum+0(FP), X0
	MOVQ  data+8(FP), SI
	MOVQ  n+16(FP), CX
	MOVQ  factors+24(FP), AX
	MOVOU (AX), X3
	ADDQ  SI, CX
	JMP   add

fold:
	MOVOA     X0, X1
	PCLMULQDQ $0x00, X3, X0
	PCLMULQDQ $0x11, X3, X1
	PXOR      X1, X0

add:
	MOVOU (SI), X2
	PXOR  X2, X0
	ADDQ  $16, SI
	CMPQ  SI, CX
	JB    fold

	MOVQ  rest+32(FP), AX
	MOVOU X0, (AX)
	RET
