# The commands need no cgo. Only the race detector and the cgo baselines turn it on.
export CGO_ENABLED = 0

# What shares memory with plugins' threads runs under the race detector too.
RACED = ./core/... ./sdk/... ./tests/hostile ./tests/soak

.PHONY: demo build install generate test lint bench release clean

demo: generate build
	build/ru build sdk/examples/ru/hello -o build/plugins
	build/ru build sdk/examples/sco/greeter -o build/plugins
	build/ru run build/plugins --script sdk/examples/demo.txt

build:
	go build -o build/ ./cmd/...

install:
	go install ./cmd/...

# abigen embeds packages that it writes, so their list is made before and after.
generate:
	go run ./internal/embedlist
	go run ./cmd/abigen
	go run ./internal/embedlist

# The test cache cannot see the sources of the commands and plugins that tests build.
# Those builds use -trimpath, so the tests do too, and each package is compiled once.
# FULL=1 adds the long tests, debug information and the race detector.
test: export GOFLAGS := $(shell go env GOFLAGS) -trimpath $(if $(FULL),,-gcflags=all=-dwarf=false)
test:
	go test -count=1 -vet=off $(if $(FULL),-timeout 30m,-short) $(TESTFLAGS) ./...
ifdef FULL
	CGO_ENABLED=1 go test -count=1 -vet=off -race $(TESTFLAGS) $(RACED)
endif

lint:
	@unformatted=$$(gofmt -l $$(git ls-files '*.go')); [ -z "$$unformatted" ] || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go run ./cmd/abigen --check
	CGO_ENABLED=1 go vet ./...
	GOOS=windows go vet ./...
	GOARCH=arm64 go vet ./...
	GOOS=darwin GOARCH=arm64 go build ./...
	CGO_ENABLED=1 go tool staticcheck ./...
	GOOS=windows $$(go tool -n staticcheck) ./...

bench:
	CGO_ENABLED=1 go test -run '^$$' -bench . ./tests/bench

# make release [VERSION=1.2.0] [TARGETS="linux/amd64 ..."] writes the archives and their checksums to dist/.
TARGETS ?= linux/amd64 linux/arm64 windows/amd64 darwin/amd64 darwin/arm64
VERSION ?= $(shell git describe --tags --always --dirty)

release:
	go run ./internal/release -version '$(VERSION)' -targets '$(TARGETS)' -out dist

clean:
	rm -rf build dist
