#include "go_asm.h"
#include "textflag.h"

TEXT ·allowanceAddress(SB), NOSPLIT, $0-8
	MOVD	$allocate<>(SB), R0
	MOVD	R0, ret+0(FP)
	RET

// C calling convention. R10 is what would be left after the request.
TEXT allocate<>(SB), NOSPLIT|NOFRAME, $0
	MOVD	Allowance_Left(R0), R10
	CBZ	R1, credited
	ADD	R2, R10

credited:
	CBZ	R3, free
	MOVD	Allowance_Large(R0), R9
	CMP	R9, R3
	BHS	ask
	SUBS	R3, R10
	BLT	ask
	MOVD	R10, Allowance_Left(R0)
	MOVD	Allowance_Realloc(R0), R16
	MOVD	R1, R0
	MOVD	R3, R1
	JMP	(R16)

ask:
	MOVD	Allowance_Ask(R0), R16
	JMP	(R16)

free:
	MOVD	R10, Allowance_Left(R0)
	MOVD	Allowance_Free(R0), R16
	MOVD	R1, R0
	STP.W	(R29, R30), -16(RSP)
	BL	(R16)
	LDP.P	16(RSP), (R29, R30)
	MOVD	ZR, R0
	RET
