#include "go_asm.h"
#include "textflag.h"
#include "crossing_arm64.h"

// MOVE_SAVED applies two macros to the registers that a C function must keep. Below them Go may spill its arguments.
#define MOVE_SAVED(INTS, FLOATS) \
	INTS(R19, R20, 48); \
	INTS(R21, R22, 64); \
	INTS(R23, R24, 80); \
	INTS(R25, R26, 96); \
	INTS(R27, g, 112); \
	INTS(R29, R30, 128); \
	FLOATS(F8, F9, 144); \
	FLOATS(F10, F11, 160); \
	FLOATS(F12, F13, 176); \
	FLOATS(F14, F15, 192)

#define SAVE_INTS(a, b, at) STP (a, b), at(RSP)
#define SAVE_FLOATS(a, b, at) FSTPD (a, b), at(RSP)
#define RESTORE_INTS(a, b, at) LDP at(RSP), (a, b)
#define RESTORE_FLOATS(a, b, at) FLDPD at(RSP), (a, b)

// CALL_GO calls the nosplit function in a Go variable, with up to four words,
// on the C caller's stack. Calling it by name would go through a wrapper that the
// race detector instruments.
#define CALL_GO(variable) \
	SUB  $208, RSP; \
	MOVE_SAVED(SAVE_INTS, SAVE_FLOATS); \
	LOAD(variable, R26); \
	MOVD (R26), R9; \
	BL   (R9); \
	MOVE_SAVED(RESTORE_INTS, RESTORE_FLOATS); \
	ADD  $208, RSP

// The unwinder cannot pass Go's frames, so it must be entered as if it were the signal handler.
TEXT signalHandler<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onSignalFunc)
	CBNZ R0, unwind
	RET

unwind:
	MOVD R0, R16
	LOAD(·frameVisitor, R0)
	B    (R16)

TEXT frameVisitor<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onFrameFunc)
	RET

TEXT loader<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·loadFunc)
	RET

TEXT exitReporter<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onExitFunc)
	RET

TEXT childStarter<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onForkFunc)
	RET

TEXT ·endChild(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onChildReturnFunc)
	RET

// threadEnder(state) runs as a thread ends. Under a guard it becomes abort, whose walk finds who ended it.
TEXT threadEnder<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onThreadEndFunc)
	CBNZ R0, abort
	RET

abort:
	MOVD R0, R16
	B    (R16)

// bareExit and quickExit stand in for a plugin's _exit and quick_exit. They become abort too.
TEXT bareExit<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onBareExitFunc)
	MOVD R0, R16
	B    (R16)

TEXT quickExit<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onQuickExitFunc)
	MOVD R0, R16
	B    (R16)

// workerCreator stands in for pthread_create.
TEXT workerCreator<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onCreateWorkerFunc)
	RET

// workerStarter(worker) leaves no frame under the thread's routine, since the unwinder could not pass it.
TEXT workerStarter<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onWorkerStartFunc)
	ADD  $worker_routine, R0 // An offset this large would take R27.
	MOVD (R0), R16
	MOVD (worker_argument-worker_routine)(R0), R0
	B    (R16)

TEXT workerEnder<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onWorkerEndFunc)
	RET

// workerOverflow is called in place of the host by a worker that has too little stack left. It becomes abort.
TEXT ·workerOverflow(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onWorkerOverflowFunc)
	MOVD R0, R16
	B    (R16)

// signalReturn leaves the handler whose frame is at RSP.
TEXT signalReturn<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $139, R8 // rt_sigreturn
	SVC

// resume is where a contained fault continues, with RSP at its guard.
TEXT resume<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $const_crashed, R2
	B    ·leaveCrossing(SB)

// threadBinder(g0) is the runtime's _cgo_bindm hook.
TEXT threadBinder<>(SB), NOSPLIT|NOFRAME, $0
	MOVD  R0, R1
	MOVD  $·bindingKey(SB), R0
	MOVWU (R0), R0
	LOAD(·setSpecific, R16)
	B     (R16)

// threadReleaser(g0) runs as a bound thread ends. Without a function, crosscall2 gives its M back.
TEXT threadReleaser<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R0, R1
	MOVD ZR, R0
	MOVD ZR, R3
	B    crosscall2(SB)

TEXT ·callOnThisStack(SB), NOSPLIT, $0-48
	MOVD fn+0(FP), R16
	MOVD a+8(FP), R0
	MOVD b+16(FP), R1
	MOVD c+24(FP), R2
	MOVD d+32(FP), R3
	SUB  $16, RSP // Go keeps the frame pointer just below its frame.
	BL   (R16)
	ADD  $16, RSP
	MOVD R0, ret+40(FP)
	RET

TEXT ·claimCrash(SB), NOSPLIT, $0-9
	MOVD  thread+0(FP), R1
	MOVD  $·crashOwner(SB), R2
	LDAXR (R2), R0
	CBNZ  R0, answer
	STLXR R1, (R2), R0

answer:
	CMP  $0, R0
	CSET EQ, R0
	MOVB R0, ret+8(FP)
	RET

ADDRESS(·signalHandler, signalHandler<>)
ADDRESS(·frameVisitor, frameVisitor<>)
ADDRESS(·loaderAddress, loader<>)
ADDRESS(·resumeAddress, resume<>)
ADDRESS(·threadBinder, threadBinder<>)
ADDRESS(·threadReleaser, threadReleaser<>)
ADDRESS(·exitReporter, exitReporter<>)
ADDRESS(·childStarter, childStarter<>)
ADDRESS(·threadEnder, threadEnder<>)
ADDRESS(·bareExit, bareExit<>)
ADDRESS(·quickExit, quickExit<>)
ADDRESS(·workerCreator, workerCreator<>)
ADDRESS(·workerStarter, workerStarter<>)
ADDRESS(·workerEnder, workerEnder<>)
ADDRESS(·signalReturn, signalReturn<>)
