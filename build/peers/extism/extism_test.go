// Package extism times extism/go-sdk on the module that host/plugin's
// benchmarks use. The SDK runs it in the caller's own process.
package extism

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
)

func build(b *testing.B) []byte {
	output := filepath.Join(b.TempDir(), "trivial.wasm")
	command := exec.Command("go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output, ".")
	command.Dir = "../../../host/plugin/testdata/trivial"
	command.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if printed, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, printed)
	}
	module, err := os.ReadFile(output)
	if err != nil {
		b.Fatal(err)
	}
	return module
}

// compile takes a time limit in milliseconds, or zero for none.
func compile(b *testing.B, module []byte, limit uint64) *sdk.CompiledPlugin {
	manifest := sdk.Manifest{Wasm: []sdk.Wasm{sdk.WasmData{Data: module}}, Timeout: limit}
	compiled, err := sdk.NewCompiledPlugin(b.Context(), manifest, sdk.PluginConfig{EnableWasi: true}, nil)
	if err != nil {
		b.Fatal(err)
	}
	return compiled
}

func instantiate(b *testing.B, compiled *sdk.CompiledPlugin) *sdk.Plugin {
	instance, err := compiled.Instance(b.Context(), sdk.PluginInstanceConfig{ModuleConfig: wazero.NewModuleConfig().WithSysWalltime()})
	if err != nil {
		b.Fatal(err)
	}
	return instance
}

func call(b *testing.B, instance *sdk.Plugin, export, name string) {
	_, output, err := instance.Call(export, []byte(`{"name":"`+name+`","params":{"name":"world"}}`))
	if err != nil || !strings.Contains(string(output), "Hello, world") {
		b.Fatalf("%s, %v", output, err)
	}
}

func BenchmarkWarmCall(b *testing.B) {
	module := build(b)
	limited := compile(b, module, 10_000)
	read := func(compiled *sdk.CompiledPlugin) func(*testing.B) {
		return func(b *testing.B) {
			instance := instantiate(b, compiled)
			for b.Loop() {
				call(b, instance, "read", "greeting")
			}
		}
	}
	b.Run("read", read(limited))
	b.Run("read_without_a_time_limit", read(compile(b, module, 0)))
	b.Run("execute_back_to_back", func(b *testing.B) {
		for b.Loop() {
			instance := instantiate(b, limited)
			call(b, instance, "execute", "greet")
			_ = instance.Close(b.Context())
		}
	})
}

// BenchmarkBytesToReady has no folder to watch and no process to start.
func BenchmarkBytesToReady(b *testing.B) {
	module := build(b)
	for b.Loop() {
		compiled := compile(b, module, 10_000)
		call(b, instantiate(b, compiled), "execute", "greet")
		_ = compiled.Close(b.Context())
	}
}
