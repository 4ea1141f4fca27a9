#include "textflag.h"

// The frame is the callee's stack: RSP moves to its top. Go keeps the saved
// frame pointer just below RSP, where the callee now cannot reach it.
TEXT ·Leaf(SB), 0, $1088-48
	MOVD	fn+0(FP), R9
	MOVD	a+8(FP), R0
	MOVD	b+16(FP), R1
	MOVD	c+24(FP), R2
	FMOVD	R1, F0
	MOVD	RSP, R19
	ADD	$1072, R19, R10
	MOVD	R10, RSP
	BL	(R9)
	MOVD	R19, RSP
	MOVD	R0, integer+32(FP)
	FMOVD	F0, float+40(FP)
	RET
