//go:build linux || windows

#include "go_asm.h"
#include "textflag.h"
#include "gate_amd64.h"

#define FLOAT(n) (8*(n))
#define INT(n) (8*(const_firstInt+(n)))
#define STACK(n) (8*(const_firstStack+(n)))

#define COPY(from, to) MOVQ from(R12), AX; MOVQ AX, to(SP)
#define COPY_ARG(offset) MOVQ (request_args+offset)(R12), AX; MOVQ AX, (guard_args+offset)(SP)

// gate(r *request) is called only by runtime.asmcgocall, which needs no register
// kept but BP. The loop holds BX: next, R12: end, R13: the context's place, R14: wide.
TEXT gate<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ ARG0, R12
	SUBQ $(const_guardFrame+8), SP
	MOVQ SP, guard_self(SP)
	MOVQ CALLER_FRAME, guard_saved(SP)
	CALL _cgo_topofstack(SB)
	SUBQ R12, AX
	MOVQ AX, guard_depth(SP)
	COPY(request_list, guard_list)
	COPY(request_owner, guard_owner)
	MOVQ $const_empty, guard_pending(SP)
	MOVQ $0, guard_inGo(SP)

	// The first two words of a g, here the thread's g0, are its stack's bounds.
	MOVQ    TLS, CX
	MOVQ    0(CX)(TLS*1), CX
	MOVQ    0(CX), AX
	MOVQ    8(CX), CX
	SUBQ    AX, CX
	ADDQ    $const_stackMargin, AX
	XORL    DX, DX
	CMPQ    CX, $const_largeStack
	CMOVQCS DX, AX
	MOVQ    AX, guard_floor(SP)

	COPY_ARG(INT(0))
	COPY_ARG(INT(1))
	COPY_ARG(INT(2))
	COPY_ARG(INT(3))

#ifdef GOOS_windows
	MOVQ 0(GS), AX // Wine keeps a chain of handlers here, which a resume skips.
	MOVQ AX, (guard_saved+8)(SP)
	MOVQ THREAD_POINTER, AX
	ADDQ ·armedSlot(SB), AX
	CMPQ (AX), $0
	JNE  3(PC)
	INCQ (AX)
	CALL ·armStack(SB)
#else
	COPY_ARG(INT(4))
	COPY_ARG(INT(5))
#endif

	MOVBLZX request_wide(R12), R14
	TESTL   R14, R14
	JNZ     copyWide

copied:
	GUARD_SLOT(CX)
	MOVQ (CX), AX
	MOVQ AX, guard_outer(SP)
	MOVQ SP, (CX)

	MOVQ  request_context(R12), R13
	LEAQ  guard_args(SP)(R13*8), R13
	MOVQ  request_fn(R12), R11
	MOVQ  request_next(R12), BX
	MOVQ  request_end(R12), R12
	TESTQ BX, BX
	JZ    call

	PCALIGN $32

next:
	MOVQ  (BX), AX
	ADDQ  $8, BX
	MOVQ  BX, guard_next(SP)
	MOVQ  target_fn(AX), R11
	TESTQ R11, R11
	JZ    returned
	MOVQ  target_context(AX), AX
	MOVQ  AX, (R13)

call:
	MOVQ  R11, guard_fn(SP)
	TESTL R14, R14
	JNZ   loadWide

loadInts:
	MOVQ (guard_args+INT(0))(SP), ARG0
	MOVQ (guard_args+INT(1))(SP), ARG1
	MOVQ (guard_args+INT(2))(SP), ARG2
	MOVQ (guard_args+INT(3))(SP), ARG3

#ifdef GOOS_windows
	MOVQ ·protectedCall(SB), AX
	CALL AX
#else
	MOVQ (guard_args+INT(4))(SP), R8
	MOVQ (guard_args+INT(5))(SP), R9
	CALL R11
#endif

	CMPQ guard_pending(SP), $const_empty
	JNE  done

returned:
	CMPQ BX, R12
	JNE  next

done:
	MOVL $const_finished, DX
	CMPQ SP, guard_self(SP)
	JNE  2(PC)
	JMP  ·leaveGate(SB)
	XORL AX, AX // The callee has overwritten the guard: fault as it should have.
	JMP  AX

copyWide:
	XORL CX, CX

copyWord:
	MOVQ request_args(R12)(CX*8), AX
	MOVQ AX, guard_args(SP)(CX*8)
	INCL CX
	CMPL CX, $(const_firstStack+const_stackWords)
	JNE  copyWord
	JMP  copied

loadWide:
	// A callee may change its stack arguments, so each gets them afresh.
	XORL CX, CX

pushWord:
	MOVQ (guard_args+STACK(0))(SP)(CX*8), AX
	MOVQ AX, (guard_outgoing+SHADOW_SPACE)(SP)(CX*8)
	INCL CX
	CMPL CX, $const_stackWords
	JNE  pushWord
	MOVQ (guard_args+FLOAT(0))(SP), X0
	MOVQ (guard_args+FLOAT(1))(SP), X1
	MOVQ (guard_args+FLOAT(2))(SP), X2
	MOVQ (guard_args+FLOAT(3))(SP), X3

#ifndef GOOS_windows
	MOVQ (guard_args+FLOAT(4))(SP), X4
	MOVQ (guard_args+FLOAT(5))(SP), X5
	MOVQ (guard_args+FLOAT(6))(SP), X6
	MOVQ (guard_args+FLOAT(7))(SP), X7
	MOVL $8, AX // for a variadic callee
#endif

	JMP loadInts

// leaveGate returns from the gate whose guard is at SP, with results in AX and X0 and the outcome in DX.
TEXT ·leaveGate(SB), NOSPLIT|NOFRAME, $0
	MOVQ AX, BX

#ifdef GOOS_windows
	MOVQ (guard_saved+8)(SP), AX
	MOVQ AX, 0(GS)
#endif

	GUARD_SLOT(CX)
	MOVQ guard_outer(SP), AX
	MOVQ AX, (CX)
	CALL _cgo_topofstack(SB)
	SUBQ guard_depth(SP), AX
	MOVQ BX, request_intResult(AX)
	MOVQ X0, request_floatResult(AX)
	MOVQ DX, request_outcome(AX)
	MOVQ guard_pending(SP), CX
	MOVQ CX, request_pending(AX)
	MOVQ guard_next(SP), CX
	MOVQ CX, request_next(AX)
	MOVQ guard_saved(SP), CALLER_FRAME
	ADDQ $(const_guardFrame+8), SP
	RET

#ifdef GOOS_windows
#define MOVE_WINDOWS_SAVED(MOVE) \
	MOVE(MOVQ, DI, 6); \
	MOVE(MOVQ, SI, 7); \
	MOVE(MOVUPS, X6, 8); \
	MOVE(MOVUPS, X7, 10); \
	MOVE(MOVUPS, X8, 12); \
	MOVE(MOVUPS, X9, 14); \
	MOVE(MOVUPS, X10, 16); \
	MOVE(MOVUPS, X11, 18); \
	MOVE(MOVUPS, X12, 20); \
	MOVE(MOVUPS, X13, 22); \
	MOVE(MOVUPS, X14, 24); \
	MOVE(MOVUPS, X15, 26)
#else
#define MOVE_WINDOWS_SAVED(MOVE)
#endif

#define SAVE(op, register, n) op register, (callback_saved+8*n)(SP)
#define RESTORE(op, register, n) op (callback_saved+8*n)(SP), register

// enter is the body of every thunk, with its slot in R10. It builds a callback
// over the return address, so that registers and stack arguments form one array.
TEXT enter<>(SB), NOSPLIT|NOFRAME, $0
	GUARD_SLOT(AX)
	MOVQ  (AX), AX
	MOVQ  (SP), R11
	TESTQ AX, AX
	JZ    spill
	CMPQ  SP, guard_floor(AX)
	JCS   overflow
	INCQ  guard_inGo(AX)

spill:
	SUBQ $(const_callbackFrame-8), SP
	MOVQ R10, callback_slot(SP)
	MOVQ AX, callback_guard(SP)
	MOVQ R11, callback_caller(SP)
	MOVQ $0, callback_tail(SP)
	MOVQ ARG0, (callback_args+INT(0))(SP)
	MOVQ ARG1, (callback_args+INT(1))(SP)
	MOVQ ARG2, (callback_args+INT(2))(SP)
	MOVQ ARG3, (callback_args+INT(3))(SP)

#ifndef GOOS_windows
	MOVQ R8, (callback_args+INT(4))(SP)
	MOVQ R9, (callback_args+INT(5))(SP)
#endif

	CMPB slot_floats(R10), $0
	JNE  spillFloats

serve:
	MOVE_SAVED(SAVE)
	MOVE_WINDOWS_SAVED(SAVE)
	MOVQ ·serveFunc(SB), AX
	MOVQ (AX), AX
	MOVQ AX, 0(SP)
	MOVQ SP, 8(SP)
	MOVQ $0, 16(SP)
	CALL runtime·cgocallback(SB)
	MOVE_SAVED(RESTORE)
	MOVE_WINDOWS_SAVED(RESTORE)

	MOVQ  callback_guard(SP), AX
	TESTQ AX, AX
	JZ    2(PC)
	DECQ  guard_inGo(AX)

	MOVQ  callback_result(SP), AX
	MOVQ  AX, X0
	MOVQ  callback_tail(SP), R10
	MOVQ  callback_caller(SP), R11
	MOVQ  (callback_args+INT(0))(SP), ARG0
	MOVQ  (callback_args+INT(1))(SP), ARG1
	MOVQ  (callback_args+INT(2))(SP), ARG2
	ADDQ  $(const_callbackFrame-8), SP
	MOVQ  R11, (SP)
	TESTQ R10, R10
	JNZ   2(PC)
	RET
	JMP   R10

spillFloats:
	MOVQ X0, (callback_args+FLOAT(0))(SP)
	MOVQ X1, (callback_args+FLOAT(1))(SP)
	MOVQ X2, (callback_args+FLOAT(2))(SP)
	MOVQ X3, (callback_args+FLOAT(3))(SP)

#ifndef GOOS_windows
	MOVQ X4, (callback_args+FLOAT(4))(SP)
	MOVQ X5, (callback_args+FLOAT(5))(SP)
	MOVQ X6, (callback_args+FLOAT(6))(SP)
	MOVQ X7, (callback_args+FLOAT(7))(SP)
#endif

	JMP serve

overflow:
	// Only the guard's own callee can be abandoned, not one called from Go in some other way.
	INCQ guard_inGo(AX)
	CMPQ guard_inGo(AX), $1
	JNE  spill
	MOVQ AX, SP
	MOVQ R11, AX
	MOVL $const_overflowed, DX
	JMP  ·leaveGate(SB)

// abandon drops the C frames on top of the innermost guard.
TEXT abandon<>(SB), NOSPLIT|NOFRAME, $0
	GUARD_SLOT(AX)
	MOVQ (AX), SP
	EMMS // Empty the x87 stack.
	MOVL $const_abandoned, DX
	JMP  ·leaveGate(SB)

TEXT ·threadPointer(SB), NOSPLIT, $0-8
	MOVQ THREAD_POINTER, AX
	MOVQ AX, ret+0(FP)
	RET

ADDRESS(·gateAddress, gate<>)
ADDRESS(·callbackAddress, enter<>)
ADDRESS(·abandonAddress, abandon<>)
ADDRESS(·goText, runtime·text)
ADDRESS(·goTextEnd, runtime·etext)
