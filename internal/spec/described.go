package spec

// Described is the C headers of another owner that an API adds meanings to. The
// API's own header includes them, and declares only what is not [Item.Foreign].
// A spec that is written out holds every declaration, and so does without.
type Described struct {
	Headers []string // each as in #include <NAME>
	Defines []string // NAME or NAME=VALUE, which must be defined before them
	OnlyC   bool     // they give their functions no C linkage in C++

	// Files holds the headers that a compiler would not find by itself, with those that
	// they include, by their paths below an include folder.
	Files map[string][]byte
}
