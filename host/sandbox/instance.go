package sandbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// The core's exports; wasm/core describes them.
const (
	exportInput = iota
	exportConfigure
	exportRoute
	exportReport
)

var exportNames = [...]string{"input", "configure", "route", "report"}

const flagExplain, flagContext = 2, 4

var errBounds = errors.New("it pointed outside its memory")

// instance is one copy of the core, used by one caller at a time.
type instance struct {
	module     api.Module
	exports    [len(exportNames)]api.Function
	stack      [1]uint64
	vocabulary *[]byte // the one that it was last given
}

func instantiate(runtime wazero.Runtime, compiled wazero.CompiledModule) (*instance, error) {
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")
	module, err := runtime.InstantiateModule(context.Background(), compiled, config)
	if err != nil {
		return nil, fmt.Errorf("start the core: %w", err)
	}
	in := &instance{module: module}
	for i, name := range exportNames {
		if in.exports[i] = module.ExportedFunction(name); in.exports[i] == nil {
			return nil, fmt.Errorf("the core does not export %q", name)
		}
	}
	return in, nil
}

func (in *instance) call(export int, argument string, flags uint64) (string, error) {
	address, err := in.invoke(exportInput, uint64(len(argument)))
	if err != nil {
		return "", err
	}
	if !in.module.Memory().WriteString(uint32(address), argument) {
		return "", errBounds
	}
	packed, err := in.invoke(export, flags)
	if err != nil {
		return "", err
	}
	result, ok := in.module.Memory().Read(uint32(packed>>32), uint32(packed))
	if !ok {
		return "", errBounds
	}
	return string(result), nil
}

func (in *instance) invoke(export int, parameter uint64) (uint64, error) {
	in.stack[0] = parameter
	err := in.exports[export].CallWithStack(context.Background(), in.stack[:])
	return in.stack[0], err
}
