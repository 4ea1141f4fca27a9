//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native

// Addresses of the assembly's C functions, and the bounds of this runtime's code.
var (
	crossingAddress, callbackAddress uintptr
	structReturner                   uintptr
	goText, goTextEnd                uintptr
)

// threadPointer returns the address of the system's description of the calling thread.
func threadPointer() uintptr

// count adds one to c. Nothing moves a goroutine to another thread inside assembly.
//
//go:noescape
func count(c *counter)

//go:nosplit
//go:norace
func isGoCode(pc uintptr) bool { return pc-goText < goTextEnd-goText }
