package guest

import "unsafe"

// ExportDescribe is for the host to call.
//
//go:wasmexport describe
func ExportDescribe() int32 { return serve("describe") }

// ExportPlan is for the host to call.
//
//go:wasmexport plan
func ExportPlan() int32 { return serve("plan") }

// ExportExecute is for the host to call.
//
//go:wasmexport execute
func ExportExecute() int32 { return serve("execute") }

// ExportObserve is for the host to call.
//
//go:wasmexport observe
func ExportObserve() int32 { return serve("observe") }

// ExportRead is for the host to call.
//
//go:wasmexport read
func ExportRead() int32 { return serve("read") }

func serve(export string) int32 {
	output, err := Handle(export, JSON(take(inputOffset())))
	if err != nil {
		errorSet(put(err.Error()))
		return 1
	}
	outputSet(put(output), uint64(len(output)))
	return 0
}

// put copies text into a new block of the memory that the host keeps for the
// call. The host frees the blocks that it is given as arguments.
func put(text string) uint64 {
	size := uint64(len(text))
	handle, data := alloc(size), unsafe.Pointer(unsafe.StringData(text))
	var i uint64
	for ; i+8 <= size; i += 8 {
		storeWord(handle+i, *(*uint64)(unsafe.Add(data, i)))
	}
	for ; i < size; i++ {
		storeByte(handle+i, uint32(text[i]))
	}
	return handle
}

// take copies a block out, and frees it.
func take(handle uint64) string {
	size := length(handle)
	data := make([]byte, size)
	var i uint64
	for ; i+8 <= size; i += 8 {
		*(*uint64)(unsafe.Pointer(&data[i])) = loadWord(handle + i)
	}
	for ; i < size; i++ {
		data[i] = byte(loadByte(handle + i))
	}
	free(handle)
	return unsafe.String(unsafe.SliceData(data), size)
}

func configGet(key string) string { return take(hostConfigGet(put(key))) }

func varGet(key string) string { return take(hostVarGet(put(key))) }

func varSet(key, value string) { hostVarSet(put(key), put(value)) }

func logInfo(text string) { hostLogInfo(put(text)) }

func httpRequest(request JSON, body string) Response {
	reply := take(hostHTTPRequest(put(string(request)), put(body)))
	return Response{Status: int(hostHTTPStatus()), Headers: JSON(take(hostHTTPHeaders())), Body: reply}
}

func fileRequest(request JSON, body string) (status int, data string) {
	data = take(hostFileRequest(put(string(request)), put(body)))
	return int(hostFileStatus()), data
}

//go:wasmimport extism:host/env alloc
func alloc(length uint64) uint64

//go:wasmimport extism:host/env free
func free(handle uint64)

//go:wasmimport extism:host/env length
func length(handle uint64) uint64

//go:wasmimport extism:host/env load_u8
func loadByte(offset uint64) uint32

//go:wasmimport extism:host/env load_u64
func loadWord(offset uint64) uint64

//go:wasmimport extism:host/env store_u8
func storeByte(offset uint64, value uint32)

//go:wasmimport extism:host/env store_u64
func storeWord(offset, value uint64)

//go:wasmimport extism:host/env input_offset
func inputOffset() uint64

//go:wasmimport extism:host/env output_set
func outputSet(offset, length uint64)

//go:wasmimport extism:host/env error_set
func errorSet(handle uint64)

//go:wasmimport extism:host/env config_get
func hostConfigGet(key uint64) uint64

//go:wasmimport extism:host/env var_get
func hostVarGet(key uint64) uint64

//go:wasmimport extism:host/env var_set
func hostVarSet(key, value uint64)

//go:wasmimport extism:host/env http_request
func hostHTTPRequest(request, body uint64) uint64

//go:wasmimport extism:host/env http_status_code
func hostHTTPStatus() int32

//go:wasmimport extism:host/env http_headers
func hostHTTPHeaders() uint64

//go:wasmimport extism:host/env log_info
func hostLogInfo(text uint64)

//go:wasmimport extism:host/user file_request
func hostFileRequest(request, body uint64) uint64

//go:wasmimport extism:host/user file_status
func hostFileStatus() uint64
