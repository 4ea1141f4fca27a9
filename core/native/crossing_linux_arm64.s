#include "go_asm.h"
#include "textflag.h"
#include "crossing_arm64.h"

#define FLOAT(n) (8*(n))
#define INT(n) (8*(const_firstInt+(n)))
#define STACK(n) (8*(const_firstStack+(n)))

// GUARD_SLOT loads the address of the thread's pointer to its innermost guard, using R10.
#define GUARD_SLOT(register) MRS TPIDR_EL0, register; LOAD(·guardSlot, R10); ADD R10, register

#define COPY(from, to) MOVD from(R23), R0; MOVD R0, to(RSP)
#define COPY_PAIR(offset) LDP (request_args+offset)(R23), (R0, R1); STP (R0, R1), (offset)(R24)

// RESET_MODE gives the processor the floating-point mode that C and Go code expect, and leaves the old one in R9.
#define RESET_MODE MRS FPCR, R9; CBZ R9, 2(PC); MSR ZR, FPCR

#define SWAP(a, b) LDP a, (R4, R5); LDP b, (R6, R7); STP (R6, R7), a; STP (R4, R5), b

// SWAP_BOUNDS tells Go and the C library that the thread has moved to its other stack.
#define SWAP_BOUNDS(state) \
	SWAP(0(g), threadState_goBounds(state)); \
	SWAP(16(g), (threadState_goBounds+16)(state)); \
	MOVD threadState_cBoundsAt(state), R3; \
	SWAP((R3), threadState_cBounds(state))

// PUBLISH makes the guard at RSP the innermost, given the thread's slot in R19.
#define PUBLISH MOVD (R19), R0; MOVD R0, guard_outer(RSP); MOVD RSP, R0; MOVD R0, (R19)

#define LOAD_FLOAT_ARGS(offset, base) \
	FLDPD (offset+0)(base), (F0, F1); \
	FLDPD (offset+16)(base), (F2, F3); \
	FLDPD (offset+32)(base), (F4, F5); \
	FLDPD (offset+48)(base), (F6, F7)

// CALL_WITH calls R16 with the integer registers at an offset from base.
#define CALL_WITH(offset, base) \
	LDP (offset+0)(base), (R0, R1); \
	LDP (offset+16)(base), (R2, R3); \
	LDP (offset+32)(base), (R4, R5); \
	LDP (offset+48)(base), (R6, R7); \
	BL  (R16)

// crossing(r *request) is called only by runtime.asmcgocall, which needs no register kept but R29.
// The loop holds R19: next, R20: end, R21: the context's place, R22: wide, R24: the arguments.
TEXT crossing<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R0, R23
	MRS  TPIDR_EL0, R19
	LOAD(·stateSlot, R10)
	MOVD (R19)(R10), R20
	CBNZ R20, prepared
	MOVD $const_unprepared, R0
	MOVD R0, errand_outcome(R23)
	RET

prepared:
	MOVD  errand_owner(R23), R0
	CBZ   R0, open
	ADD   $identity_shut, R0
	LDARW (R0), R0
	CBZW  R0, open
	MOVD  $const_shut, R0
	MOVD  R0, errand_outcome(R23)
	RET

open:
	LOAD(·guardSlot, R10)
	ADD  R10, R19
	MOVD RSP, R21
	MOVD R21, R24
	MOVD ZR, R22
	MOVD threadState_stackTop(R20), R0
	CBZ  R0, onStack
	MOVD (R19), R1
	CBNZ R1, onStack
	MOVD R0, R24
	MOVD R20, R22
	SWAP_BOUNDS(R20)

onStack:
	SUB  $const_guardFrame, R24
	MOVD R24, RSP
	MOVD R24, guard_self(RSP)
	MOVD R21, guard_entry(RSP)
	MOVD R22, guard_moved(RSP)
	ADD  $guard_args, R24
	MOVD R29, guard_saved(RSP)
	MOVD R30, (guard_saved+8)(RSP)
	MOVD g, (guard_saved+16)(RSP)
	BL   _cgo_topofstack(SB)
	SUB  R23, R0
	MOVD R0, guard_depth(RSP)
	COPY(errand_list, guard_list)
	COPY(errand_owner, guard_owner)
	COPY(errand_floats, guard_floats)
	MOVD $const_empty, R0
	MOVD R0, guard_pending(RSP)
	MOVD ZR, guard_inGo(RSP)
	MOVD threadState_floor(R20), R0
	MOVD R0, guard_floor(RSP)
	MOVD threadState_calls(R20), R0
	ADD  $1, R0
	MOVD R0, threadState_calls(R20)
	MOVD R0, guard_serial(RSP)

	MOVD errand_ints(R23), R25
	CBZ  R25, copyInts
	MOVD errand_fn(R23), R16
	MOVD R16, guard_fn(RSP)
	PUBLISH
	MOVBU errand_wide(R23), R22
	CBZ   R22, callInPlace
	LOAD_FLOAT_ARGS(-INT(0), R25)

callInPlace:
	CALL_WITH(0, R25)
	MOVD ZR, R22
	B    done

copyInts:
	COPY_PAIR(INT(0))
	COPY_PAIR(INT(2))
	COPY_PAIR(INT(4))
	COPY_PAIR(INT(6))
	MOVBU errand_wide(R23), R22
	CBZ   R22, copied
	COPY_PAIR(FLOAT(0))
	COPY_PAIR(FLOAT(2))
	COPY_PAIR(FLOAT(4))
	COPY_PAIR(FLOAT(6))
	COPY_PAIR(STACK(0))
	COPY_PAIR(STACK(2))
	COPY_PAIR(STACK(4))
	COPY_PAIR(STACK(6))
	COPY(request_frame, guard_frame)
	MOVD  request_spill(R23), R2
	MOVBU request_spilled(R23), R3
	ADD   $(guard_outgoing+8*const_stackWords), RSP, R4

spillWord:
	CBZ    R3, copied
	MOVD.P 8(R2), R0
	MOVD.P R0, 8(R4)
	SUB    $1, R3
	B      spillWord

copied:
	PUBLISH

	MOVD request_context(R23), R21
	ADD  R21<<3, R24, R21
	MOVD errand_fn(R23), R16
	MOVD errand_next(R23), R19
	MOVD errand_end(R23), R20
	CBZ  R19, call

next:
	RESET_MODE
	MOVD.P 8(R19), R0
	MOVD   R19, guard_next(RSP)
	LDAR   (R0), R16
	CBZ    R16, returned
	MOVD   target_context(R0), R0
	MOVD   R0, (R21)

call:
	MOVD R16, guard_fn(RSP)
	CBZ  R22, loadInts
	MOVD guard_floats(RSP), R0
	CBZ  R0, loadStack
	MOVD (R0), R0
	MSR  R0, FPCR

loadStack:
	// A callee may change its stack arguments, so each gets them afresh.
	LDP   STACK(0)(R24), (R0, R1)
	LDP   STACK(2)(R24), (R2, R3)
	LDP   STACK(4)(R24), (R4, R5)
	LDP   STACK(6)(R24), (R6, R7)
	STP   (R0, R1), (guard_outgoing+0)(RSP)
	STP   (R2, R3), (guard_outgoing+16)(RSP)
	STP   (R4, R5), (guard_outgoing+32)(RSP)
	STP   (R6, R7), (guard_outgoing+48)(RSP)
	LOAD_FLOAT_ARGS(0, R24)
	MOVD  guard_frame(RSP), R8
	CBZ   R8, loadInts
	MOVD  frame_Room(R8), R8

loadInts:
	CALL_WITH(INT(0), R24)
	MOVD guard_pending(RSP), R9
	CMP  $const_empty, R9
	BNE  done

returned:
	CMP R19, R20
	BNE next

done:
	MOVD  $const_finished, R2
	MOVD  guard_self(RSP), R9
	MOVD  RSP, R10
	CMP   R9, R10
	BNE   overrun
	CBZ   R22, saved
	MOVD  guard_frame(RSP), R9
	CBZ   R9, saved
	MOVD  R1, (frame_Ints+8)(R9)
	FMOVD F1, (frame_Floats+8)(R9)
	FSTPD (F2, F3), (frame_Floats+16)(R9)

saved:
	B ·leaveCrossing(SB)

overrun:
	MOVD ZR, R16 // The callee has overwritten the guard: fault as it should have.
	B    (R16)

// leaveCrossing returns from the crossing whose guard is at RSP, with results in R0 and F0 and the outcome in R2.
TEXT ·leaveCrossing(SB), NOSPLIT|NOFRAME, $0
	MOVD  R0, R19
	MOVD  (guard_saved+16)(RSP), g // Dropped frames did not put it back.
	RESET_MODE
	MOVD  guard_floats(RSP), R0
	CBZ   R0, 2(PC)
	MOVD  R9, (R0)
	MOVBU ·forked(SB), R0
	CBZ   R0, 2(PC)
	BL    ·endChild(SB)
	GUARD_SLOT(R9)
	MOVD  guard_outer(RSP), R0
	MOVD  R0, (R9)
	BL    _cgo_topofstack(SB)
	MOVD  guard_depth(RSP), R1
	SUB   R1, R0
	MOVD  R19, errand_intResult(R0)
	FMOVD F0, errand_floatResult(R0)
	MOVD  R2, errand_outcome(R0)
	MOVD  guard_pending(RSP), R1
	MOVD  R1, errand_pending(R0)
	MOVD  guard_next(RSP), R1
	MOVD  R1, errand_next(R0)
	MOVD  guard_saved(RSP), CALLER_FRAME
	MOVD  (guard_saved+8)(RSP), R30
	MOVD  guard_moved(RSP), R0
	CBZ   R0, leave
	SWAP_BOUNDS(R0)

leave:
	MOVD guard_entry(RSP), R1
	MOVD R1, RSP
	RET

// enter is the body of every thunk, with its slot in R16. It builds a callback
// right below the stack arguments, so that they and the registers form one array.
TEXT enter<>(SB), NOSPLIT|NOFRAME, $0
	MOVD  $·forked(SB), R9
	MOVBU (R9), R9
	CBNZ  R9, refuse

	GUARD_SLOT(R9)
	MOVD (R9), R9
	CBZ  R9, unguarded
	MOVD R30, guard_caller(R9)
	MOVD guard_inGo(R9), R11
	ADD  $1, R11, R12
	MOVD R12, guard_inGo(R9)

	// Only the guard's own callee can be abandoned, not one called from Go in some other way.
	CBNZ R11, spill
	MOVD guard_floor(R9), R10
	MOVD RSP, R11
	CMP  R10, R11
	BLO  overflow

spill:
	SUB   $const_callbackFrame, RSP
	MOVD  R16, callback_slot(RSP)
	MOVD  R9, callback_guard(RSP)
	MOVD  R30, callback_caller(RSP)
	MOVD  ZR, callback_tail(RSP)
	STP   (R0, R1), (callback_args+INT(0))(RSP)
	STP   (R2, R3), (callback_args+INT(2))(RSP)
	STP   (R4, R5), (callback_args+INT(4))(RSP)
	STP   (R6, R7), (callback_args+INT(6))(RSP)
	MOVBU slot_floats(R16), R9
	CBZ   R9, serve
	FSTPD (F0, F1), (callback_args+FLOAT(0))(RSP)
	FSTPD (F2, F3), (callback_args+FLOAT(2))(RSP)
	FSTPD (F4, F5), (callback_args+FLOAT(4))(RSP)
	FSTPD (F6, F7), (callback_args+FLOAT(6))(RSP)
	MOVD  R8, callback_room(RSP)

serve:
	RESET_MODE
	MOVD R9, callback_floats(RSP)
	LOAD(·serveFunc, R0)
	MOVD (R0), R0
	MOVD RSP, R1
	MOVD ZR, R3
	BL   crosscall2(SB)
	MOVD callback_floats(RSP), R9
	CBZ  R9, 2(PC)
	MSR  R9, FPCR

	MOVD callback_guard(RSP), R9
	CBZ  R9, answer
	MOVD guard_inGo(R9), R10
	SUB  $1, R10
	MOVD R10, guard_inGo(R9)

answer:
	MOVD  callback_result(RSP), R0
	FMOVD R0, F0
	MOVD  callback_tail(RSP), R16
	MOVD  callback_caller(RSP), R30
	MOVD  (callback_args+INT(0))(RSP), R9
	LDP   (callback_args+INT(1))(RSP), (R1, R2)
	ADD   $const_callbackFrame, RSP
	CBNZ  R16, relay
	RET

relay:
	MOVD R9, R0
	B    (R16)

refuse:
	// Go cannot run in a forked child.
	MOVD  slot_binding(R16), R0
	CBZ   R0, 2(PC)
	MOVD  binding_onPanic(R0), R0
	FMOVD R0, F0
	RET

unguarded:
	MRS  TPIDR_EL0, R11
	LOAD(·workerSlot, R10)
	MOVD (R11)(R10), R10
	MOVD RSP, R11
	SUB  R10, R11
	CMP  $const_stackMargin, R11
	BHS  spill
	B    ·workerOverflow(SB)

overflow:
	MOVD R9, RSP
	MOVD R30, R0
	MOVD $const_overflowed, R2
	B    ·leaveCrossing(SB)

// returnStruct ends a callback whose result is a struct of floats. The first is in place.
TEXT returnStruct<>(SB), NOSPLIT|NOFRAME, $0
	FMOVD R0, F1
	FMOVD R1, F2
	FMOVD R2, F3
	RET

// abandon drops the C frames on top of the innermost guard.
TEXT abandon<>(SB), NOSPLIT|NOFRAME, $0
	GUARD_SLOT(R9)
	MOVD (R9), R9
	MOVD R9, RSP
	MOVD $const_abandoned, R2
	B    ·leaveCrossing(SB)

TEXT ·count(SB), NOSPLIT, $0-8
	MOVD c+0(FP), R0
	MRS  TPIDR_EL0, R1
	LOAD(·stateSlot, R2)
	MOVD (R1)(R2), R1
	CBZ  R1, shared
	MOVD threadState_lane(R1), R1
	CBZ  R1, shared
	ADD  R1, R0
	MOVD (R0), R1
	ADD  $1, R1
	STLR R1, (R0)
	RET

shared:
	LDAXR (R0), R1
	ADD   $1, R1
	STLXR R1, (R0), R2
	CBNZW R2, shared
	RET

TEXT ·threadPointer(SB), NOSPLIT, $0-8
	MRS  TPIDR_EL0, R0
	MOVD R0, ret+0(FP)
	RET

ADDRESS(·crossingAddress, crossing<>)
ADDRESS(·callbackAddress, enter<>)
ADDRESS(·structReturner, returnStruct<>)
ADDRESS(·abandonAddress, abandon<>)
ADDRESS(·goText, runtime·text)
ADDRESS(·goTextEnd, runtime·etext)
