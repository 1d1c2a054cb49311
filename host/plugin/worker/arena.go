package worker

import (
	"cmp"
	"fmt"
	"slices"
)

// arena is the memory, apart from the guest's own, through which Extism passes
// data. A handle is the address of a block; zero is no block. Addresses are not
// reused, so a stale handle never names another block. Misuse panics with a
// crash, which ends the call.
type arena struct {
	// blocks is sorted by address. A freed one has no data, until it is swept out.
	blocks []block
	freed  int
	// recent indexes the block last used, as a guest copies one word at a time.
	recent int
	next   uint64
	size   uint64
}

type block struct {
	address uint64
	// data has capacity up to a whole word, which guests may load and store.
	data []byte
}

const (
	wordSize = 8
	// blockCost is charged for each block, so that small ones reach the limit too.
	blockCost = 32
	// restartAfter is where addresses start again between calls, for kits that keep them in 32 bits.
	restartAfter = 1 << 30
)

// reset frees every block.
func (a *arena) reset() {
	if a.next == 0 || a.next > restartAfter {
		a.next = wordSize
	}
	*a = arena{next: a.next}
}

func (a *arena) alloc(length uint64) uint64 {
	if length == 0 {
		return 0
	}
	if length > maxArena || a.size+length > maxArena {
		panic(overLimit("memory limit of %d MiB for data passed to and from the host", maxArena>>20))
	}
	padded := (length + wordSize - 1) &^ (wordSize - 1)
	handle := a.next
	a.recent, a.blocks = len(a.blocks), append(a.blocks, block{handle, make([]byte, length, padded)})
	a.next += padded
	a.size += padded + blockCost
	return handle
}

func (a *arena) put(data []byte) uint64 {
	handle := a.alloc(uint64(len(data)))
	copy(a.get(handle), data)
	return handle
}

// holding returns the live block that an address is in, or nil.
func (a *arena) holding(address uint64) *block {
	if a.recent < len(a.blocks) && a.blocks[a.recent].holds(address) {
		return &a.blocks[a.recent]
	}
	i, found := slices.BinarySearchFunc(a.blocks, address, func(b block, address uint64) int { return cmp.Compare(b.address, address) })
	if !found {
		i--
	}
	if i < 0 || !a.blocks[i].holds(address) {
		return nil
	}
	a.recent = i
	return &a.blocks[i]
}

func (b *block) holds(address uint64) bool { return address-b.address < uint64(cap(b.data)) }

// find returns the live block that has a handle, or nil.
func (a *arena) find(handle uint64) *block {
	if b := a.holding(handle); b != nil && b.address == handle {
		return b
	}
	return nil
}

// free tolerates any handle, since kits differ on who frees an argument.
func (a *arena) free(handle uint64) {
	b := a.find(handle)
	if b == nil {
		return
	}
	a.size -= uint64(cap(b.data)) + blockCost
	b.data = nil
	if a.freed++; a.freed > len(a.blocks)/2 {
		a.blocks, a.freed = slices.DeleteFunc(a.blocks, func(b block) bool { return b.data == nil }), 0
	}
}

func (a *arena) length(handle uint64) uint64 {
	if b := a.find(handle); b != nil {
		return uint64(len(b.data))
	}
	return 0
}

// get returns a block's bytes. A stale handle is a crash, not an empty block,
// which would blank a file or delete a stored value.
func (a *arena) get(handle uint64) []byte {
	if handle == 0 {
		return nil
	}
	b := a.find(handle)
	if b == nil {
		panic(staleHandle(handle))
	}
	return b.data
}

// at returns bytes that lie within one block.
func (a *arena) at(address, length uint64) []byte {
	if length == 0 {
		return nil
	}
	b := a.holding(address)
	if b == nil {
		panic(staleHandle(address))
	}
	return within(b.data[:cap(b.data)], address-b.address, length)
}

func staleHandle(address uint64) *crash {
	return &crash{text: fmt.Sprintf("used the address %d, whose block was freed or never allocated (the host frees the arguments of a request)", address)}
}

func within(data []byte, offset, length uint64) []byte {
	if offset > uint64(len(data)) || length > uint64(len(data))-offset {
		panic(&crash{text: fmt.Sprintf("used %d bytes at %d, outside the memory that it shares with the host", length, offset)})
	}
	return data[offset:][:length]
}
