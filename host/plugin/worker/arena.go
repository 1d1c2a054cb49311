package worker

import (
	"cmp"
	"fmt"
	"slices"
)

// arena is the memory, apart from the guest's own, through which Extism passes
// data. A handle is the offset of a block; zero is no block. Misuse panics with
// a crash, which ends the call.
type arena struct {
	data   []byte
	blocks []block
}

type block struct {
	offset, length uint32
	free           bool
}

// firstOffset keeps zero from being a handle.
const firstOffset = 8

func (a *arena) reset() {
	if cap(a.data) > 1<<20 {
		*a = arena{}
	}
	a.data, a.blocks = append(a.data[:0], make([]byte, firstOffset)...), a.blocks[:0]
}

func (a *arena) alloc(length uint64) uint64 {
	if length == 0 {
		return 0
	}
	offset := len(a.data)
	if length > uint64(maxArena-offset) {
		panic(overLimit("memory limit of %d MiB for data passed to and from the host", maxArena>>20))
	}
	a.data = append(a.data, make([]byte, (length+7)&^7)...)
	a.blocks = append(a.blocks, block{offset: uint32(offset), length: uint32(length)})
	return uint64(offset)
}

func (a *arena) put(data []byte) uint64 {
	handle := a.alloc(uint64(len(data)))
	copy(a.data[handle:], data)
	return handle
}

func (a *arena) find(handle uint64) *block {
	i, found := slices.BinarySearchFunc(a.blocks, handle, func(b block, handle uint64) int {
		return cmp.Compare(uint64(b.offset), handle)
	})
	if !found || a.blocks[i].free {
		return nil
	}
	return &a.blocks[i]
}

// free tolerates any handle, since kits differ on who frees an argument. Space
// comes back once the blocks after it are free too.
func (a *arena) free(handle uint64) {
	if b := a.find(handle); b != nil {
		b.free = true
	}
	for last := len(a.blocks) - 1; last >= 0 && a.blocks[last].free; last-- {
		a.data, a.blocks = a.data[:a.blocks[last].offset], a.blocks[:last]
	}
}

func (a *arena) length(handle uint64) uint64 {
	if b := a.find(handle); b != nil {
		return uint64(b.length)
	}
	return 0
}

// get returns a block's bytes, which last until the arena next changes.
func (a *arena) get(handle uint64) []byte { return within(a.data, handle, a.length(handle)) }

func within(data []byte, offset, length uint64) []byte {
	if offset > uint64(len(data)) || length > uint64(len(data))-offset {
		panic(&crash{text: fmt.Sprintf("used %d bytes at %d, outside the memory that it shares with the host", length, offset)})
	}
	return data[offset:][:length]
}
