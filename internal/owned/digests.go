package owned

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// digestFile lists what [Files.Sync] wrote in a folder. It is the claim to files
// that cannot carry a notice, and to those that a user may make their own by editing.
const digestFile = ".ru-files"

// Sync writes the set, and removes the files of the previous Sync that are no longer
// in it, unless they were edited.
func (f Files) Sync(dir string) (changed []string, err error) {
	changed, err = f.Write(dir, ByDigest(dir))
	if err != nil {
		return nil, err
	}
	var list []byte
	for _, name := range f.Names() {
		list = fmt.Appendf(list, "%s %s\n", digest(f[name]), name)
	}
	_, err = Files{digestFile: list}.Write(dir, Claim{Text: true})
	return changed, err
}

// ByDigest claims the files that the previous [Files.Sync] wrote and nobody has edited.
func ByDigest(dir string) Claim {
	digests := map[string]string{}
	claim := Claim{Owns: func(name string, have []byte) bool { return digest(have) == digests[name] }}
	text, _ := os.ReadFile(filepath.Join(dir, digestFile)) // Without it, nothing is ours.
	for line := range strings.Lines(string(text)) {
		sum, name, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		digests[name], claim.Earlier = sum, append(claim.Earlier, name)
	}
	return claim
}

// digest ignores line endings, which git may have converted.
func digest(data []byte) string {
	sum := sha256.Sum256(ToLF(data))
	return fmt.Sprintf("%x", sum[:16])
}
