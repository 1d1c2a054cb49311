.PHONY: run build core

run: build
	bin/ancient serve

build:
	go build -o bin/ancient ./host/cmd/ancient

core:
	go run ./build/codec wasm/card wasm/oracle
	GOOS=wasip1 GOARCH=wasm go build -trimpath -buildvcs=false -buildmode=c-shared -ldflags='-s -w -buildid=' -o host/sandbox/core.wasm ./wasm/core
