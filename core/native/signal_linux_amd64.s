#include "go_asm.h"
#include "textflag.h"
#include "crossing_amd64.h"

#define SAVE(op, register, n) op register, (40+8*n)(SP)
#define RESTORE(op, register, n) op (40+8*n)(SP), register

// CALL_GO calls the nosplit function in a Go variable, with up to four words,
// on the C caller's stack. Calling it by name would go through a wrapper that the
// race detector instruments.
#define CALL_GO(variable) \
	SUBQ  $88, SP; \
	MOVE_SAVED(SAVE); \
	MOVQ  DI, AX; \
	MOVQ  SI, BX; \
	MOVQ  CX, DI; \
	MOVQ  DX, CX; \
	XORPS X15, X15; \
	MOVQ  variable(SB), DX; \
	MOVQ  (DX), R8; \
	CALL  R8; \
	MOVE_SAVED(RESTORE); \
	ADDQ  $88, SP

// The unwinder cannot pass Go's frames, so it must be entered as if it were the signal handler.
TEXT signalHandler<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onSignalFunc)
	TESTQ AX, AX
	JNZ   2(PC)
	RET
	MOVQ  ·frameVisitor(SB), DI
	JMP   AX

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
	TESTQ AX, AX
	JNZ   2(PC)
	RET
	JMP   AX

// bareExit and quickExit stand in for a plugin's _exit and quick_exit. They become abort too.
TEXT bareExit<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onBareExitFunc)
	JMP AX

TEXT quickExit<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onQuickExitFunc)
	JMP AX

// workerCreator stands in for pthread_create.
TEXT workerCreator<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onCreateWorkerFunc)
	RET

// workerStarter(worker) leaves no frame under the thread's routine, since the unwinder could not pass it.
TEXT workerStarter<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onWorkerStartFunc)
	MOVQ worker_argument(AX), DI
	MOVQ worker_routine(AX), AX
	JMP  AX

TEXT workerEnder<>(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onWorkerEndFunc)
	RET

// workerOverflow is called in place of the host by a worker that has too little stack left. It becomes abort.
TEXT ·workerOverflow(SB), NOSPLIT|NOFRAME, $0
	CALL_GO(·onWorkerOverflowFunc)
	JMP AX

// signalReturn leaves the handler whose context is at SP.
TEXT signalReturn<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $15, AX // rt_sigreturn
	SYSCALL

// resume is where a contained fault continues, with SP at its guard.
TEXT resume<>(SB), NOSPLIT|NOFRAME, $0
	FCLEX
	MOVL $const_crashed, DX
	JMP  ·leaveCrossing(SB)

// threadBinder(g0) is the runtime's _cgo_bindm hook.
TEXT threadBinder<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ DI, SI
	MOVL ·bindingKey(SB), DI
	MOVQ ·setSpecific(SB), AX
	JMP  AX

// threadReleaser(g0) runs as a bound thread ends. Without a function, crosscall2 gives its M back.
TEXT threadReleaser<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ DI, SI
	XORL DI, DI
	XORL CX, CX
	JMP  crosscall2(SB)

TEXT ·callOnThisStack(SB), NOSPLIT|NOFRAME, $0-48
	MOVQ fn+0(FP), AX
	MOVQ a+8(FP), DI
	MOVQ b+16(FP), SI
	MOVQ c+24(FP), DX
	MOVQ d+32(FP), CX
	MOVQ SP, BX
	ANDQ $~15, SP
	CALL AX
	MOVQ BX, SP
	MOVQ AX, ret+40(FP)
	RET

TEXT ·claimCrash(SB), NOSPLIT, $0-9
	XORL  AX, AX
	MOVQ  thread+0(FP), CX
	LOCK; CMPXCHGQ CX, ·crashOwner(SB)
	SETEQ ret+8(FP)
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
