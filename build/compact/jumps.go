package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// Go compiles a function as a loop around a br_table, with one nested block for
// each place that it can jump to. A jump stores its target in local 0 and goes
// round the loop, which costs an indirect branch and spills every register. The
// block of a later target is still open, so a forward jump can branch to it directly.

const codeSection = 10

const (
	opBlock, opLoop, opIf      = 0x02, 0x03, 0x04
	opBr, opBrIf, opBrTable    = 0x0c, 0x0d, 0x0e
	opLocalGet, opLocalSet     = 0x20, 0x21
	opEqualsZero, opMiscellany = 0x45, 0xfc
)

type instruction struct {
	op byte
	// operands are its numbers, but for a float's.
	operands []int
	code     []byte
}

func encode(op byte, operands ...int) instruction {
	code := []byte{op}
	for _, n := range operands {
		code = binary.AppendUvarint(code, uint64(n))
	}
	return instruction{op, operands, code}
}

func (in instruction) is(op byte, operand int) bool { return in.op == op && in.operands[0] == operand }

// instruction reads one of the instructions that Go emits.
func (r reader) instruction() (instruction, error) {
	code := r.Bytes()
	in, operands := instruction{op: r.Next(1)[0]}, 0
	switch op := in.op; {
	case op <= 0x01, op == 0x05, op == opEnd, op == 0x0f, op == 0x1a, op == 0x1b, op >= 0x45 && op <= 0xc4:
	case op <= opIf, op == opBr, op == opBrIf, op == 0x10, op >= opLocalGet && op <= 0x24, op == 0x3f, op == 0x40, op == opConst:
		operands = 1
	case op == 0x11, op >= 0x28 && op <= 0x3e: // call_indirect, loads and stores
		operands = 2
	case op == opBrTable:
		operands = r.number() + 1
	case op == 0x42: // i64.const, which may overflow an unsigned number
		for r.Next(1)[0] >= 0x80 {
			continue
		}
	case op == 0x43 || op == 0x44: // f32.const, f64.const
		r.Next(4 << (op - 0x43))
	case op == opMiscellany && code[1] <= 7: // saturating conversions
		operands = 1
	case op == opMiscellany && code[1] == 10: // memory.copy
		operands = 3
	case op == opMiscellany && code[1] == 11: // memory.fill
		operands = 2
	default:
		return in, fmt.Errorf("unknown instruction %#x", op)
	}
	for range operands {
		in.operands = append(in.operands, r.number())
	}
	in.code = code[:len(code)-r.Len()]
	return in, nil
}

// shortenJumps returns a code section whose forward jumps are direct.
func shortenJumps(r reader) ([]byte, error) {
	functions := r.number()
	out := binary.AppendUvarint(nil, uint64(functions))
	for range functions {
		body := r.Next(r.number())
		f := reader{bytes.NewBuffer(body)}
		for range f.number() { // the locals: a count and a type
			f.number()
			f.Next(1)
		}
		body = slices.Clone(body[:len(body)-f.Len()])
		var code []instruction
		for f.Len() > 0 {
			in, err := f.instruction()
			if err != nil {
				return nil, err
			}
			code = append(code, in)
		}
		for _, in := range branchDirectly(code) {
			body = append(body, in.code...)
		}
		out = append(binary.AppendUvarint(out, uint64(len(body))), body...)
	}
	return out, nil
}

// branchDirectly rewrites one function.
func branchDirectly(code []instruction) (out []instruction) {
	var (
		depth   int   // how many blocks are open
		loop    = -1  // the depth inside the function's loop
		targets []int // the depth inside each target's block
		open    int   // the depth inside the innermost of those that has not ended
	)
	for i, in := range code {
		n := len(out)
		switch in.op {
		case opBlock, opLoop, opIf:
			depth++
		case opBrTable:
			if targets != nil || !out[n-1].is(opLocalGet, 0) {
				break
			}
			first := i - 2
			for first > 0 && code[first].op == opBlock {
				first--
			}
			if code[first].op == opLoop {
				loop = depth - (i - 2 - first)
			}
			for _, label := range in.operands {
				targets = append(targets, depth-label)
			}
			// A call starts at target 0.
			open, out = depth, append(out, encode(opEqualsZero), encode(opBrIf, in.operands[0]), out[n-1])
		case opBr:
			if depth-in.operands[0] != loop || !out[n-1].is(opLocalSet, 0) || out[n-2].op != opConst {
				break
			}
			if target := targets[out[n-2].operands[0]]; target <= open {
				in, out = encode(opBr, depth-target), out[:n-2]
			}
		case opEnd:
			depth--
			open = min(open, depth)
			if n >= 2 && out[n-2].op == opIf && out[n-1].op == opBr && out[n-1].operands[0] > 0 {
				in, out = encode(opBrIf, out[n-1].operands[0]-1), out[:n-2]
			}
		}
		out = append(out, in)
	}
	return out
}
