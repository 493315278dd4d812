#include "textflag.h"

// func prefetch(base unsafe.Pointer, offsets *Ref, n int)
TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ  base+0(FP), AX
	MOVQ  offsets+8(FP), SI
	MOVQ  n+16(FP), CX
	TESTQ CX, CX
	JZ    done

next:
	MOVQ       (SI), DX
	PREFETCHT0 (AX)(DX*1)
	ADDQ       $8, SI
	DECQ       CX
	JNZ        next

done:
	RET

// func prefetchToWrite(base unsafe.Pointer, offsets *Ref, n int)
TEXT ·prefetchToWrite(SB), NOSPLIT, $0-24
	MOVQ  base+0(FP), AX
	MOVQ  offsets+8(FP), SI
	MOVQ  n+16(FP), CX
	TESTQ CX, CX
	JZ    done

next:
	MOVQ       (SI), DX
	LONG       $0x100c0d0f // PREFETCHW (AX)(DX*1), which the assembler lacks
	ADDQ       $8, SI
	DECQ       CX
	JNZ        next

done:
	RET
