#include "go_asm.h"
#include "textflag.h"
#include "gate_amd64.h"

#define ON_THREAD(function) \
	MOVQ diversion_thread(BX), CX; \
	MOVQ BX, DX; \
	MOVQ function(SB), AX; \
	CALL AX

#define UNLESS_IN_LIBRARY(address, label) \
	MOVQ address, AX; \
	SUBQ diversion_start(BX), AX; \
	CMPQ AX, diversion_size(BX); \
	JCC  label

// diverter(d *diversion), in the C calling convention.
TEXT diverter<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BX
	ADJSP $SHADOW_SPACE
	MOVQ  CX, BX
	ON_THREAD(·suspendThread)
	ON_THREAD(·getThreadContext)
	UNLESS_IN_LIBRARY(threadContext_pc(BX), resume)
	MOVQ  diversion_slot(BX), CX
	MOVQ  (CX), CX
	TESTQ CX, CX
	JZ    resume
	CMPQ  guard_inGo(CX), $0
	JNE   resume
	UNLESS_IN_LIBRARY(guard_fn(CX), resume)
	MOVQ  ·abandonAddress(SB), AX
	MOVQ  AX, threadContext_pc(BX)
	ON_THREAD(·setThreadContext)

resume:
	ON_THREAD(·resumeThread)
	ADJSP $-SHADOW_SPACE
	POPQ  BX
	RET

ADDRESS(·diverter, diverter<>)
