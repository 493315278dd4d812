#define BROADCAST(word, X, Y) \
	MOVL         $word, AX; \
	VMOVD        AX, X; \
	VPBROADCASTD X, Y

// SUM_Y0 puts the sum of the four words of Y0 in AX.
#define SUM_Y0 \
	VEXTRACTI128 $1, Y0, X1; \
	VPADDQ       X1, X0, X0; \
	VPSRLDQ      $8, X0, X1; \
	VPADDQ       X1, X0, X0; \
	VMOVQ        X0, AX
