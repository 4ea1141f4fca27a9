#include "go_asm.h"
#include "textflag.h"
#include "crossing_amd64.h"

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
	MOVQ  diversion_slot(BX), CX
	MOVQ  (CX), CX
	TESTQ CX, CX
	JZ    resume
	CMPQ  guard_inGo(CX), $0
	JNE   resume
	CMPQ  CX, diversion_guard(BX)
	JEQ   copy
	UNLESS_IN_LIBRARY(threadContext_pc(BX), resume)
	UNLESS_IN_LIBRARY(guard_fn(CX), resume)
	MOVQ  ·abandonAddress(SB), AX
	MOVQ  AX, threadContext_pc(BX)
	ON_THREAD(·setThreadContext)
	JMP   resume

copy:
	MOVQ threadContext_sp(BX), R8
	SUBQ R8, CX
	CMPQ CX, $const_sampleSize
	JHI  resume
	MOVQ CX, diversion_copied(BX)
	MOVQ diversion_buffer(BX), R9

copyWord:
	SUBQ $8, CX
	JLT  resume
	MOVQ (R8)(CX*1), AX
	MOVQ AX, (R9)(CX*1)
	JMP  copyWord

resume:
	ON_THREAD(·resumeThread)
	ADJSP $-SHADOW_SPACE
	POPQ  BX
	RET

ADDRESS(·diverter, diverter<>)
