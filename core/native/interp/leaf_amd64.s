//go:build linux || windows

#include "textflag.h"

// The frame is the callee's stack: SP moves to its top, less Windows' shadow space.
TEXT ·Leaf(SB), 0, $1088-48
	MOVQ	fn+0(FP), AX
#ifdef GOOS_windows
	MOVQ	a+8(FP), CX
	MOVQ	b+16(FP), DX
	MOVQ	c+24(FP), R8
	MOVQ	DX, X1
#else
	MOVQ	a+8(FP), DI
	MOVQ	b+16(FP), SI
	MOVQ	c+24(FP), DX
	MOVQ	SI, X0
#endif
	MOVQ	SP, BX
	LEAQ	1056(BX), R10
	ANDQ	$~15, R10
	MOVQ	R10, SP
	CALL	AX
	MOVQ	BX, SP
	MOVQ	AX, integer+32(FP)
	MOVQ	X0, float+40(FP)
	RET
