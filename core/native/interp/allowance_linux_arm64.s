#include "go_asm.h"
#include "textflag.h"
#include "../crossing_arm64.h"

// Both functions have the allocator's C signature.

// R10 is what would be left after the request.
TEXT allocate<>(SB), NOSPLIT|NOFRAME, $0
	MOVD Allowance_Left(R0), R10
	CBZ  R1, credited
	ADD  R2, R10

credited:
	CBZ  R3, granted
	MOVD Allowance_Large(R0), R9
	CMP  R9, R3
	BHS  ask
	SUBS R3, R10
	BLT  ask

granted:
	MOVD R10, Allowance_Left(R0)
	B    resize<>(SB)

ask:
	MOVD Allowance_Ask(R0), R16
	JMP  (R16)

// resize takes the block out of the ring, and puts what comes of it in at the
// head. It holds R19: the Allowance, R20: the block's links.
TEXT resize<>(SB), NOSPLIT|NOFRAME, $0
	STP.W (R29, R30), -32(RSP)
	STP   (R19, R20), 16(RSP)
	MOVD  R0, R19
	MOVD  R1, R20
	CBZ   R20, unlinked
	SUB   $links__size, R20
	LDP   (R20), (R10, R11)
	MOVD  R11, links_next(R10)
	MOVD  R10, links_previous(R11)

unlinked:
	MOVD R20, R0
	CBZ  R3, free
	ADD  $links__size, R3, R1
	MOVD Allowance_realloc(R19), R16
	BL   (R16)
	CBZ  R0, link // the old block, if any
	MOVD R0, R20
	ADD  $links__size, R0

link:
	CBZ  R20, done
	MOVD links_next(R19), R11
	STP  (R19, R11), (R20)
	MOVD R20, links_previous(R11)
	MOVD R20, links_next(R19)
	B    done

free:
	MOVD Allowance_free(R19), R16
	BL   (R16)
	MOVD ZR, R0

done:
	LDP   16(RSP), (R19, R20)
	LDP.P 32(RSP), (R29, R30)
	RET

ADDRESS(·allocateAddress, allocate<>)
ADDRESS(·resizeAddress, resize<>)
