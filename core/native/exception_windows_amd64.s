#include "go_asm.h"
#include "textflag.h"
#include "crossing_amd64.h"

// exceptionHandler(raised, frame, context) is protectedCall's, so it sees only
// what no frame of the callee has handled. It resumes at the guard without
// unwinding: a crashed plugin's destructors are not to be trusted.
TEXT exceptionHandler<>(SB), NOSPLIT|NOFRAME, $0
	TESTL $const_unwinding, exceptionRecord_flags(CX)
	JZ    resume
	MOVL  $1, AX // ExceptionContinueSearch
	RET

resume:
	GUARD_SLOT(BX)
	MOVQ (BX), BX
	MOVQ $0, guard_floor(BX) // After an overflow, the callback lives on the guarantee.
	MOVL exceptionRecord_code(CX), R12
	SUBQ $40, SP
	MOVQ R8, DX
	MOVQ ·onGuardedException(SB), AX
	CALL AX
	MOVQ BX, SP
	MOVL $const_stackOverflowCode, AX
	CMPL AX, R12
	JNE  leave
	CALL armStack<>(SB)

leave:
	FCLEX
	MOVL $const_crashed, DX
	JMP  ·leaveCrossing(SB)

// armStack makes the thread's next stack overflow leave room to handle it. It is a C function.
TEXT armStack<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $40, SP
	LEAQ 32(SP), CX
	MOVL $const_stackGuarantee, (CX)
	MOVQ ·setStackGuarantee(SB), AX
	CALL AX
	MOVQ ·resetStackGuardPage(SB), AX
	CALL AX
	ADDQ $40, SP
	RET

// continueHandler(pointers) keeps Go's from ending the process when foreign code handles its own exception.
TEXT continueHandler<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ (CX), CX
	MOVQ exceptionRecord_pc(CX), CX
	MOVL $-1, AX // EXCEPTION_CONTINUE_EXECUTION
	CMPQ CX, ·goText(SB)
	JCS  done
	CMPQ CX, ·goTextEnd(SB)
	JCC  done
	XORL AX, AX

done:
	RET

// abortHandler is the C runtime's SIGABRT handler. Without it, abort exits and raises nothing.
TEXT abortHandler<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $const_abortCode, CX
	JMP  raise<>(SB)

// RETURN_UNLESS_IN_CALLEE leaves the host's own ends alone.
#define RETURN_UNLESS_IN_CALLEE \
	GUARD_SLOT(AX); \
	MOVQ  (AX), AX; \
	TESTQ AX, AX; \
	JNZ   2(PC); \
	RET; \
	CMPQ  guard_inGo(AX), $0; \
	JEQ   2(PC); \
	RET; \
	SUBQ  $40, SP; \
	MOVQ  ·shutdownInProgress(SB), AX; \
	CALL  AX; \
	ADDQ  $40, SP; \
	TESTB AX, AX; \
	JZ    2(PC); \
	RET

// exitHandler runs under the C runtime's exit.
TEXT exitHandler<>(SB), NOSPLIT|NOFRAME, $0
	RETURN_UNLESS_IN_CALLEE
	MOVL $const_exitCode, CX
	JMP  raise<>(SB)

#define NOTE(from, to) MOVQ from(DX), AX; MOVQ AX, ·ended+to(SB)

// threadEnder(state) runs as a thread ends.
TEXT threadEnder<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ $0, threadState_thread(CX)
	MOVQ THREAD_POINTER, AX
	ADDQ ·stateSlot(SB), AX
	MOVQ $0, (AX)
	RETURN_UNLESS_IN_CALLEE
	GUARD_SLOT(DX)
	MOVQ (DX), DX
	NOTE(guard_fn, threadEnding_fn)
	NOTE(guard_list, threadEnding_list)
	NOTE(guard_next, threadEnding_next)
	NOTE(guard_owner, threadEnding_owner)
	MOVQ THREAD_POINTER, AX
	MOVQ AX, ·ended+threadEnding_thread(SB)
	XORL CX, CX
	MOVL $const_endedFrames, DX
	LEAQ ·ended+threadEnding_returns(SB), R8
	XORL R9, R9
	MOVQ ·captureStack(SB), AX
	JMP  AX

// workerCreator stands in for CreateThread. Without memory for a worker, it passes the call on as it is.
TEXT workerCreator<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  CX, 8(SP)
	MOVQ  DX, 16(SP)
	MOVQ  R8, 24(SP)
	MOVQ  R9, 32(SP)
	SUBQ  $40, SP
	MOVL  $1, CX
	MOVL  $worker__size, DX
	MOVQ  ·calloc(SB), AX
	CALL  AX
	ADDQ  $40, SP
	MOVQ  8(SP), CX
	MOVQ  16(SP), DX
	MOVQ  24(SP), R8
	MOVQ  32(SP), R9
	TESTQ AX, AX
	JZ    create
	MOVQ  R8, worker_routine(AX)
	MOVQ  R9, worker_argument(AX)
	LEAQ  workerStarter<>(SB), R8
	MOVQ  AX, R9

create:
	MOVQ ·createThread(SB), AX
	JMP  AX

// workerStarter(worker) leaves no frame under the thread's routine, since the system could not unwind it.
TEXT workerStarter<>(SB), NOSPLIT|NOFRAME, $0
	MOVUPS (CX), X0
	MOVUPS X0, 8(SP)
	SUBQ   $40, SP
	MOVQ   ·free(SB), AX
	CALL   AX
	MOVQ   THREAD_POINTER, AX
	MOVQ   const_deallocationStack(AX), CX
	MOVQ   const_stackBase(AX), DX
	SUBQ   CX, DX
	CMPQ   DX, $const_roomyStack
	JCS    start
	ADDQ   ·workerSlot(SB), AX
	MOVQ   CX, (AX)
	CALL   armStack<>(SB)

start:
	ADDQ $40, SP
	MOVQ (8+worker_argument)(SP), CX
	MOVQ (8+worker_routine)(SP), AX
	JMP  AX

// workerOverflow is called in place of the host by a worker that has too little stack left.
TEXT ·workerOverflow(SB), NOSPLIT|NOFRAME, $0
	MOVL $const_stackOverflowCode, CX
	JMP  raise<>(SB)

// exceptionFilter(pointers) lets a worker enter Go on what is left of its stack.
TEXT exceptionFilter<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ THREAD_POINTER, AX
	ADDQ ·workerSlot(SB), AX
	MOVQ $0, (AX)
	MOVQ ·onUnhandledException(SB), AX
	JMP  AX

// raise(code) leaves no frame of its own, which the system could not unwind.
TEXT raise<>(SB), NOSPLIT|NOFRAME, $0
	MOVL $1, DX // EXCEPTION_NONCONTINUABLE
	XORL R8, R8
	MOVQ ·raiseException(SB), AX
	JMP  AX

ADDRESS(·exceptionHandler, exceptionHandler<>)
ADDRESS(·continueHandler, continueHandler<>)
ADDRESS(·abortHandler, abortHandler<>)
ADDRESS(·exitHandler, exitHandler<>)
ADDRESS(·threadEnder, threadEnder<>)
ADDRESS(·exceptionFilter, exceptionFilter<>)
ADDRESS(·workerCreator, workerCreator<>)
ADDRESS(·stackArmer, armStack<>)
