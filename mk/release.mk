# make release [VERSION=1.2.0] writes the archives and their checksums to dist/.
VERSION ?= $(shell git describe --tags --always --dirty)

.PHONY: release
release:
	go run ./internal/release -version '$(VERSION)' -out dist
