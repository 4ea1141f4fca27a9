//go:build linux || windows

#include "go_asm.h"
#include "textflag.h"

#ifdef GOOS_windows
#define ARG0 CX
#define ARG1 DX
#define ARG2 R8
#define ARG3 R9
#else
#define ARG0 DI
#define ARG1 SI
#define ARG2 DX
#define ARG3 CX
#endif

TEXT ·allowanceAddress(SB), NOSPLIT, $0-8
	LEAQ	allocate<>(SB), AX
	MOVQ	AX, ret+0(FP)
	RET

// C calling convention. R10 is what would be left after the request.
TEXT allocate<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ	Allowance_Left(ARG0), R10
	TESTQ	ARG1, ARG1
	JZ	credited
	ADDQ	ARG2, R10

credited:
	TESTQ	ARG3, ARG3
	JZ	free
	CMPQ	ARG3, Allowance_Large(ARG0)
	JAE	ask
	SUBQ	ARG3, R10
	JLT	ask
	MOVQ	R10, Allowance_Left(ARG0)
	MOVQ	Allowance_Realloc(ARG0), AX
	MOVQ	ARG1, ARG0
	MOVQ	ARG3, ARG1
	JMP	AX

ask:
	MOVQ	Allowance_Ask(ARG0), AX
	JMP	AX

free:
	MOVQ	R10, Allowance_Left(ARG0)
	MOVQ	Allowance_Free(ARG0), AX
	MOVQ	ARG1, ARG0
	ADJSP	$40	// alignment, and Windows' shadow space
	CALL	AX
	ADJSP	$-40
	XORL	AX, AX
	RET
