# The core is committed, and is the same bytes wherever this toolchain builds it.
CORE_TOOLCHAIN = go1.26.8
# Inlining these packages would add a tenth to the core, and they are not where routing spends its time.
CORE_NO_INLINE = $(foreach package,oracle card command,-gcflags=github.com/ancientos/ancient/wasm/$(package)=-l)
LINTER = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

.PHONY: run build test lint tools soak interop bench eval demo edge plugins dist core model generate

run: build ## Start Ancient
	bin/ancient serve

build: ## Build bin/ancient; needs only Go
	go build -o bin/ancient ./host/cmd/ancient

test: tools ## Install what the tests need, and run them
	go test -timeout 30m ./...

lint: tools .tools/golangci-lint
	.tools/golangci-lint run ./...
	GOOS=wasip1 GOARCH=wasm .tools/golangci-lint run --tests=false ./wasm/... ./plugins/...
	for peer in build/peers/*/go.mod; do (cd $$(dirname $$peer) && $(CURDIR)/.tools/golangci-lint run ./...) || exit 1; done
	npm run --prefix build/node check

tools:
	sh build/tools.sh

.tools/golangci-lint:
	GOBIN=$(CURDIR)/.tools go install $(LINTER)

soak: ## The long runs of the fault tests
	ANCIENT_SOAK=1 go test -timeout 6h -v ./host/faults
	go run ./build/mutate
	go test ./host/plugin -run MemoryIsLevel -v -soak 20

interop: ## Run the real agents, services and browsers against Ancient, on loopback
	sh build/tools.sh build/interop
	sh build/interop/install.sh
	go test -tags interop -timeout 30m ./build/interop

bench: ## Measure Ancient beside its peers
	go run ./build/bench

eval: ## Score the router
	go run ./build/eval

demo: ## Acquire an episode from local stand-ins
	go run ./build/demo

edge: ## Run the edge worker locally, in front of a running host
	sh build/tools.sh build/node
	node ws/edge/start.mjs

plugins: build ## Build the example plugins into bin/plugins
	for name in notes homeassistant; do bin/ancient plugin build plugins/$$name -o bin/plugins/$$name.wasm || exit 1; done
	sh build/tools.sh plugins/jellyfin
	npm run --prefix plugins/jellyfin build -- --outFile ../../bin/plugins/jellyfin.wasm

dist: ## Build the release archives and the npm package
	sh build/tools.sh build/node
	rm -rf dist
	npm run --prefix build/node pack
	go run ./build/dist

generate: core ## Rebuild everything that is generated and committed, but the model
	go run ./build/schema

core:
	go run ./build/codec wasm/card wasm/oracle ws/protocol
	GOTOOLCHAIN=$(CORE_TOOLCHAIN) GOOS=wasip1 GOARCH=wasm go build -trimpath -buildvcs=false -buildmode=c-shared \
		$(CORE_NO_INLINE) -ldflags='-s -w -buildid=' -o host/sandbox/core.wasm ./wasm/core
	chmod -x host/sandbox/core.wasm
	go run ./build/compact host/sandbox/core.wasm

model: ## Train the router's model, and rebuild the core
	go run ./build/train
	$(MAKE) core
