package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io/fs"
	"testing"
)

func TestArchivesKeepModesAndNoClock(t *testing.T) {
	files := []file{{"ru", 0o755, []byte("program")}}
	var tarred, zipped bytes.Buffer
	if err := writeTarGz(&tarred, "kit", files); err != nil {
		t.Fatal(err)
	}
	if err := writeZip(&zipped, "kit", files); err != nil {
		t.Fatal(err)
	}
	plain, err := gzip.NewReader(&tarred)
	if err != nil || !plain.ModTime.IsZero() {
		t.Fatalf("gzip: %+v, %v", plain, err)
	}
	header, err := tar.NewReader(plain).Next()
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))
	if err != nil {
		t.Fatal(err)
	}
	for name, info := range map[string]fs.FileInfo{"tar " + header.Name: header.FileInfo(), "zip " + archive.File[0].Name: archive.File[0].FileInfo()} {
		if name[4:] != "kit/ru" || info.Mode() != 0o755 || info.Size() != 7 || !info.ModTime().Equal(modified) {
			t.Errorf("%s: %s", name, fs.FormatFileInfo(info))
		}
	}
}
