//go:build linux || windows

#include "go_asm.h"
#include "textflag.h"
#include "../crossing_amd64.h"

// Both functions have the allocator's C signature.

// R10 is what would be left after the request.
TEXT allocate<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  Allowance_Left(ARG0), R10
	TESTQ ARG1, ARG1
	JZ    credited
	ADDQ  ARG2, R10

credited:
	TESTQ ARG3, ARG3
	JZ    granted
	CMPQ  ARG3, Allowance_Large(ARG0)
	JAE   ask
	SUBQ  ARG3, R10
	JLT   ask

granted:
	MOVQ R10, Allowance_Left(ARG0)
	JMP  resize<>(SB)

ask:
	MOVQ Allowance_Ask(ARG0), AX
	JMP  AX

// resize takes the block out of the ring, and puts what comes of it in at the
// head. It holds BX: the Allowance, R12: the block's links, R13: the size.
TEXT resize<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BX
	PUSHQ R12
	PUSHQ R13
	ADJSP $32 // Windows' shadow space
	MOVQ  ARG0, BX
	MOVQ  ARG1, R12
	MOVQ  ARG3, R13
	TESTQ R12, R12
	JZ    unlinked
	SUBQ  $links__size, R12
	MOVQ  links_previous(R12), R10
	MOVQ  links_next(R12), R11
	MOVQ  R11, links_next(R10)
	MOVQ  R10, links_previous(R11)

unlinked:
	MOVQ    R12, ARG0
	TESTQ   R13, R13
	JZ      free
	LEAQ    links__size(R13), ARG1
	MOVQ    Allowance_realloc(BX), AX
	CALL    AX
	TESTQ   AX, AX
	JZ      link // the old block, if any
	MOVQ    AX, R12
	ADDQ    $links__size, AX

link:
	TESTQ R12, R12
	JZ    done
	MOVQ  links_next(BX), R11
	MOVQ  BX, links_previous(R12)
	MOVQ  R11, links_next(R12)
	MOVQ  R12, links_previous(R11)
	MOVQ  R12, links_next(BX)
	JMP   done

free:
	MOVQ Allowance_free(BX), AX
	CALL AX
	XORL AX, AX

done:
	ADJSP $-32
	POPQ  R13
	POPQ  R12
	POPQ  BX
	RET

ADDRESS(·allocateAddress, allocate<>)
ADDRESS(·resizeAddress, resize<>)
