#define CALLER_FRAME R29

// LOAD reads a Go variable without the assembler's scratch register, R27, which C expects to be kept.
#define LOAD(variable, register) MOVD $variable(SB), register; MOVD (register), register

// ADDRESS gives a Go variable the address of a symbol.
#define ADDRESS(variable, symbol) DATA variable(SB)/8, $symbol(SB); GLOBL variable(SB), NOPTR, $8
