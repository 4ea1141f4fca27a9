//go:build linux || windows

#include "go_asm.h"
#include "textflag.h"
#include "crossing_amd64.h"

#define FLOAT(n) (8*(n))
#define INT(n) (8*(const_firstInt+(n)))
#define STACK(n) (8*(const_firstStack+(n)))

#define COPY(from, to) MOVQ from(R12), AX; MOVQ AX, to(SP)
#define COPY_ARG(offset) MOVQ (request_args+offset)(R12), AX; MOVQ AX, (guard_args+offset)(SP)

// RESET_FLOATS gives the floating-point units the state that C and Go code expect. Setting
// it is nearly free, while reading it costs as much as three callbacks.
#define RESET_FLOATS LOAD_FLOATS(·defaultFloats+floatMode_vector(SB), ·defaultFloats+floatMode_x87(SB)); EMMS

// RESET_MODE clears the direction flag too, which a fault may leave set. That costs half a callback,
// so the loop trusts a function that returns with the flag, as it does with the saved registers.
#define RESET_MODE RESET_FLOATS; CLD

#define LOAD_FLOATS(vector, x87) LDMXCSR vector; FLDCW x87

// SAVE_FLOATS also drops a pending x87 exception, which loading a mode would raise.
#define SAVE_FLOATS(vector, x87) STMXCSR vector; FSTCW x87; FCLEX

#define SWAP(a, b) MOVUPS a, X1; MOVUPS b, X2; MOVUPS X2, a; MOVUPS X1, b

// SWAP_BOUNDS tells Go and the C library that the thread has moved to its other stack.
#define SWAP_BOUNDS(state) \
	MOVQ TLS, CX; \
	MOVQ 0(CX)(TLS*1), CX; \
	SWAP(0(CX), threadState_goBounds(state)); \
	SWAP(16(CX), (threadState_goBounds+16)(state)); \
	MOVQ threadState_cBoundsAt(state), CX; \
	SWAP((CX), threadState_cBounds(state))

// PUBLISH makes the guard at SP the innermost, given the thread's slot in BX.
#define PUBLISH MOVQ (BX), AX; MOVQ AX, guard_outer(SP); MOVQ SP, (BX)

// CALL_WITH calls R11 with the integer registers at an offset from base. LOAD_FLOAT_ARGS
// loads the others, and tells a variadic callee that it has.
#ifdef GOOS_windows
#define CALL_WITH(offset, base) LOAD_FOUR(offset, base); MOVQ ·protectedCall(SB), AX; CALL AX
#define LOAD_FLOAT_ARGS(offset, base) FOUR_FLOATS(offset, base, X0, X1, X2, X3)
#else
#define CALL_WITH(offset, base) LOAD_FOUR(offset, base); MOVQ (offset+32)(base), R8; MOVQ (offset+40)(base), R9; CALL R11
#define LOAD_FLOAT_ARGS(offset, base) FOUR_FLOATS(offset, base, X0, X1, X2, X3); FOUR_FLOATS(offset+32, base, X4, X5, X6, X7); MOVL $8, AX
#endif
#define FOUR_FLOATS(offset, base, a, b, c, d) \
	MOVQ (offset+0)(base), a; MOVQ (offset+8)(base), b; MOVQ (offset+16)(base), c; MOVQ (offset+24)(base), d
#define LOAD_FOUR(offset, base) \
	MOVQ (offset+0)(base), ARG0; MOVQ (offset+8)(base), ARG1; MOVQ (offset+16)(base), ARG2; MOVQ (offset+24)(base), ARG3

// crossing(r *request) is called only by runtime.asmcgocall, which needs no register
// kept but BP. The loop holds BX: next, R12: end, R13: the context's place, R14: wide.
TEXT crossing<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  ARG0, R12
	MOVQ  THREAD_POINTER, BX
	MOVQ  ·stateSlot(SB), AX
	MOVQ  (BX)(AX*1), R13
	TESTQ R13, R13
	JNZ   prepared
	MOVQ  $const_unprepared, errand_outcome(R12)
	RET

prepared:
	MOVQ  errand_owner(R12), AX
	TESTQ AX, AX
	JZ    open
	CMPL  identity_shut(AX), $0
	JEQ   open
	MOVQ  $const_shut, errand_outcome(R12)
	RET

open:
	ADDQ ·guardSlot(SB), BX
	MOVQ SP, R14
	XORL DX, DX

#ifndef GOOS_windows
	MOVQ  threadState_stackTop(R13), AX
	TESTQ AX, AX
	JZ    onStack
	CMPQ  (BX), $0
	JNE   onStack
	LEAQ  -8(AX), SP
	MOVQ  R13, DX
	SWAP_BOUNDS(R13)

onStack:
#endif

	SUBQ $(const_guardFrame+8), SP
	MOVQ SP, guard_self(SP)
	MOVQ R14, guard_entry(SP)
	MOVQ DX, guard_moved(SP)
	MOVQ CALLER_FRAME, guard_saved(SP)
	CALL _cgo_topofstack(SB)
	SUBQ R12, AX
	MOVQ AX, guard_depth(SP)
	COPY(errand_list, guard_list)
	COPY(errand_owner, guard_owner)
	COPY(errand_floats, guard_floats)
	MOVQ $const_empty, guard_pending(SP)
	MOVQ $0, guard_inGo(SP)
	MOVQ threadState_floor(R13), AX
	MOVQ AX, guard_floor(SP)
	MOVQ threadState_calls(R13), AX
	INCQ AX
	MOVQ AX, threadState_calls(R13)
	MOVQ AX, guard_serial(SP)

#ifdef GOOS_windows
	MOVQ 0(GS), AX // Wine keeps a chain of handlers here, which a resume skips.
	MOVQ AX, (guard_saved+8)(SP)
#endif

	MOVQ  errand_ints(R12), R10
	TESTQ R10, R10
	JZ    copyInts
	MOVQ  errand_fn(R12), R11
	MOVQ  R11, guard_fn(SP)
	PUBLISH
	CMPB  errand_wide(R12), $0
	JEQ   callInPlace
	LOAD_FLOAT_ARGS(-INT(0), R10)

callInPlace:
	CALL_WITH(0, R10)
	JMP   saved

copyInts:
	COPY_ARG(INT(0))
	COPY_ARG(INT(1))
	COPY_ARG(INT(2))
	COPY_ARG(INT(3))

#ifndef GOOS_windows
	COPY_ARG(INT(4))
	COPY_ARG(INT(5))
#endif

	MOVBLZX errand_wide(R12), R14
	TESTL   R14, R14
	JNZ     copyWide

copied:
	PUBLISH

	MOVQ  request_context(R12), R13
	LEAQ  guard_args(SP)(R13*8), R13
	MOVQ  errand_fn(R12), R11
	MOVQ  errand_next(R12), BX
	MOVQ  errand_end(R12), R12
	TESTQ BX, BX
	JZ    call
	JMP   first

	PCALIGN $32

next:
	RESET_FLOATS

first:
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
	CALL_WITH(guard_args+INT(0), SP)
	CMPQ guard_pending(SP), $const_empty
	JNE  done

returned:
	CMPQ BX, R12
	JNE  next

done:
	TESTL R14, R14
	JNZ   saveWide

saved:
	MOVL $const_finished, DX
	CMPQ SP, guard_self(SP)
	JNE  2(PC)
	JMP  ·leaveCrossing(SB)
	XORL AX, AX // The callee has overwritten the guard: fault as it should have.
	JMP  AX

saveWide:
	MOVQ  guard_frame(SP), CX
	TESTQ CX, CX
	JZ    saved
	CMPQ  SP, guard_self(SP)
	JNE   saved
	MOVQ  DX, (frame_Ints+8)(CX)
	MOVQ  X1, (frame_Floats+8)(CX)
	JMP   saved

copyWide:
	COPY(request_frame, guard_frame)
	COPY_ARG(FLOAT(0))
	COPY_ARG(FLOAT(1))
	COPY_ARG(FLOAT(2))
	COPY_ARG(FLOAT(3))

#ifndef GOOS_windows
	COPY_ARG(FLOAT(4))
	COPY_ARG(FLOAT(5))
	COPY_ARG(FLOAT(6))
	COPY_ARG(FLOAT(7))
#endif

	MOVBLZX request_stacked(R12), CX
	MOVQ    CX, guard_stacked(SP)
	TESTL   CX, CX
	JZ      copied

copyWord:
	MOVQ    (request_args+STACK(-1))(R12)(CX*8), AX
	MOVQ    AX, (guard_args+STACK(-1))(SP)(CX*8)
	DECL    CX
	JNZ     copyWord
	MOVQ    request_spill(R12), DX
	MOVBLZX request_spilled(R12), CX

spillWord:
	DECQ CX
	JS   copied
	MOVQ (DX)(CX*8), AX
	MOVQ AX, (guard_outgoing+SHADOW_SPACE+8*const_stackWords)(SP)(CX*8)
	JMP  spillWord

loadWide:
	MOVQ  guard_floats(SP), AX
	TESTQ AX, AX
	JZ    loadStack
	LOAD_FLOATS(floatMode_vector(AX), floatMode_x87(AX))

loadStack:
	// A callee may change its stack arguments, so each gets them afresh.
	MOVQ guard_stacked(SP), CX

pushWord:
	DECQ CX
	JS   loadFloats
	MOVQ (guard_args+STACK(0))(SP)(CX*8), AX
	MOVQ AX, (guard_outgoing+SHADOW_SPACE)(SP)(CX*8)
	JMP  pushWord

loadFloats:
	LOAD_FLOAT_ARGS(guard_args, SP)
	JMP loadInts

// leaveCrossing returns from the crossing whose guard is at SP, with results in AX and X0 and the outcome in DX.
TEXT ·leaveCrossing(SB), NOSPLIT|NOFRAME, $0
	MOVQ  AX, BX
	MOVQ  guard_floats(SP), AX
	TESTQ AX, AX
	JZ    reset
	SAVE_FLOATS(floatMode_vector(AX), floatMode_x87(AX))

reset:
	RESET_MODE

#ifdef GOOS_windows
	MOVQ (guard_saved+8)(SP), AX
	MOVQ AX, 0(GS)
#else
	CMPB ·forked(SB), $0
	JEQ  2(PC)
	CALL ·endChild(SB)
#endif

	GUARD_SLOT(CX)
	MOVQ guard_outer(SP), AX
	MOVQ AX, (CX)
	CALL _cgo_topofstack(SB)
	SUBQ guard_depth(SP), AX
	MOVQ BX, errand_intResult(AX)
	MOVQ X0, errand_floatResult(AX)
	MOVQ DX, errand_outcome(AX)
	MOVQ guard_pending(SP), CX
	MOVQ CX, errand_pending(AX)
	MOVQ guard_next(SP), CX
	MOVQ CX, errand_next(AX)
	MOVQ guard_saved(SP), CALLER_FRAME

#ifndef GOOS_windows
	MOVQ  guard_moved(SP), AX
	TESTQ AX, AX
	JZ    leave
	SWAP_BOUNDS(AX)

leave:
#endif

	MOVQ guard_entry(SP), SP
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
	CMPB  ·forked(SB), $0
	JNE   refuse
	GUARD_SLOT(AX)
	MOVQ  (AX), AX
	MOVQ  (SP), R11
	TESTQ AX, AX
	JZ    unguarded
	CMPQ  SP, guard_floor(AX)
	JCS   overflow
	INCQ  guard_inGo(AX)
	MOVQ  R11, guard_caller(AX)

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

spilled:
	MOVQ  $0, callback_floats(SP)
	TESTL $const_floatSetting, ·changeable(SB)
	JNZ   saveMode

serve:
	CLD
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
	CMPQ callback_floats(SP), $0
	JNE  restoreMode

answer:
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

	JMP spilled

saveMode:
	SAVE_FLOATS((callback_floats+floatMode_vector)(SP), (callback_floats+floatMode_x87)(SP))
	RESET_MODE
	JMP serve

restoreMode:
	LOAD_FLOATS((callback_floats+floatMode_vector)(SP), (callback_floats+floatMode_x87)(SP))
	JMP answer

refuse:
	// Go cannot run in a forked child.
	MOVQ  slot_binding(R10), AX
	TESTQ AX, AX
	JZ    2(PC)
	MOVQ  binding_onPanic(AX), AX
	MOVQ  AX, X0
	RET

unguarded:
	MOVQ THREAD_POINTER, AX
	ADDQ ·workerSlot(SB), AX
	MOVQ (AX), AX
	NEGQ AX
	ADDQ SP, AX
	CMPQ AX, $const_stackMargin
	JCC  2(PC)
	JMP  ·workerOverflow(SB)
	XORL AX, AX
	JMP  spill

overflow:
	// Only the guard's own callee can be abandoned, not one called from Go in some other way.
	INCQ guard_inGo(AX)
	CMPQ guard_inGo(AX), $1
	JNE  spill
	MOVQ AX, SP
	MOVQ R11, AX
	MOVL $const_overflowed, DX
	JMP  ·leaveCrossing(SB)

// returnStruct ends a callback whose result is a struct.
TEXT returnStruct<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ ARG0, AX
	MOVQ ARG1, X0
	MOVQ ARG2, X1 // On Linux, ARG2 is also where a second integer goes.
	RET

// abandon drops the C frames on top of the innermost guard.
TEXT abandon<>(SB), NOSPLIT|NOFRAME, $0
	GUARD_SLOT(AX)
	MOVQ (AX), SP
	MOVL $const_abandoned, DX
	JMP  ·leaveCrossing(SB)

TEXT ·count(SB), NOSPLIT, $0-8
	MOVQ  c+0(FP), CX
	MOVQ  THREAD_POINTER, AX
	ADDQ  ·stateSlot(SB), AX
	MOVQ  (AX), AX
	TESTQ AX, AX
	JZ    shared
	MOVQ  threadState_lane(AX), AX
	TESTQ AX, AX
	JZ    shared
	INCQ  (CX)(AX*1)
	RET

shared:
	LOCK
	INCQ (CX)
	RET

TEXT ·threadPointer(SB), NOSPLIT, $0-8
	MOVQ THREAD_POINTER, AX
	MOVQ AX, ret+0(FP)
	RET

ADDRESS(·crossingAddress, crossing<>)
ADDRESS(·callbackAddress, enter<>)
ADDRESS(·structReturner, returnStruct<>)
ADDRESS(·abandonAddress, abandon<>)
ADDRESS(·goText, runtime·text)
ADDRESS(·goTextEnd, runtime·etext)
