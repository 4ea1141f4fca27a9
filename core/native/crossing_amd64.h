#ifdef GOOS_windows
#define ARG0 CX
#define ARG1 DX
#define ARG2 R8
#define ARG3 R9
#define SHADOW_SPACE 32
#define THREAD_POINTER 0x30(GS)
#else
#define ARG0 DI
#define ARG1 SI
#define ARG2 DX
#define ARG3 CX
#define SHADOW_SPACE 0
#define THREAD_POINTER 0(FS)
#endif

#define CALLER_FRAME BP

// GUARD_SLOT loads the address of the thread's pointer to its innermost guard.
#define GUARD_SLOT(register) MOVQ THREAD_POINTER, register; ADDQ ·guardSlot(SB), register

// MOVE_SAVED applies MOVE to the registers that a C function must keep on every system.
#define MOVE_SAVED(MOVE) \
	MOVE(MOVQ, BX, 0); \
	MOVE(MOVQ, BP, 1); \
	MOVE(MOVQ, R12, 2); \
	MOVE(MOVQ, R13, 3); \
	MOVE(MOVQ, R14, 4); \
	MOVE(MOVQ, R15, 5)

// ADDRESS gives a Go variable the address of a symbol.
#define ADDRESS(variable, symbol) DATA variable(SB)/8, $symbol(SB); GLOBL variable(SB), NOPTR, $8
