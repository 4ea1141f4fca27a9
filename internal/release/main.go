// Command release builds the archives of ru and abigen, and their checksums. Run it
// from the root of the module. The same sources, version and Go release give the
// same bytes on any machine.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"regexp"
	"strings"

	"abikit/internal/atomicfile"
)

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the version to stamp, such as 1.2.0")
	out := flag.String("out", "dist", "the folder to write to")
	targets := flag.String("targets", "", "the platforms to build for, such as linux/amd64")
	flag.Parse()
	if err := release(*version, *out, strings.Fields(strings.ReplaceAll(*targets, ",", " "))); err != nil {
		log.Fatal("release: ", err)
	}
}

var (
	validVersion = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]*$`)
	validTarget  = regexp.MustCompile(`^\w+/\w+$`)
)

func release(version, out string, targets []string) error {
	if !validVersion.MatchString(version) {
		return fmt.Errorf("%q is not a version such as 1.2.0", version)
	}
	if len(targets) == 0 {
		return errors.New("there is no target to build for")
	}
	for _, target := range targets {
		if !validTarget.MatchString(target) {
			return fmt.Errorf("%q is not a target such as linux/amd64", target)
		}
	}
	common, err := commonFiles(version)
	if err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		goos, goarch, _ := strings.Cut(target, "/")
		files, err := platformFiles(version, goos, goarch)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		folder := fmt.Sprintf("abikit-%s-%s-%s", version, goos, goarch)
		name, pack := folder+".tar.gz", writeTarGz
		if goos == "windows" {
			name, pack = folder+".zip", writeZip
		}
		var archive bytes.Buffer
		if err := pack(&archive, folder, append(files, common...)); err != nil {
			return err
		}
		if err := atomicfile.Write(filepath.Join(out, name), archive.Bytes(), 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	}
	return atomicfile.Write(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}
