//go:build interop

package interop

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ggufWriter builds one section of a GGUF file, version 3.
type ggufWriter struct {
	bytes.Buffer
	entries uint64
}

// The types of GGUF's metadata.
const (
	ggufUint32  uint32 = 4
	ggufInt32   uint32 = 5
	ggufFloat32 uint32 = 6
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
)

func (w *ggufWriter) put(values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			w.put(uint64(len(text)), []byte(text))
		} else if err := binary.Write(w, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func (w *ggufWriter) entry(values ...any) {
	w.entries++
	w.put(values...)
}

func (w *ggufWriter) align() { w.put(make([]byte, -w.Len()&31)) }

// writeGGUF writes a Llama model that answers every prompt with the pieces, in
// order. Its one layer is all zeros, so the next token depends on the last
// alone: each piece selects the next, and any other token selects the first.
func writeGGUF(t *testing.T, chatTemplate string, pieces ...string) (path string) {
	const width, endOfText = 64, 2
	const normal, unknown, control, rawByte = 1, 2, 3, 6
	tokens, types := []string{"<unk>", "<s>", "</s>", "▁"}, []int32{unknown, control, control, normal}
	for b := range 256 {
		tokens, types = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(types, rawByte)
	}
	first := len(tokens)
	for _, piece := range pieces {
		tokens, types = append(tokens, strings.ReplaceAll(piece, " ", "▁")), append(types, normal)
	}
	embedding, output := make([]float32, len(tokens)*width), make([]float32, len(tokens)*width)
	for token := range tokens {
		embedding[token*width+max(0, token-first+1)] = 1
	}
	for i := range pieces {
		output[(first+i)*width+i] = 10
	}
	output[endOfText*width+len(pieces)] = 10

	var metadata ggufWriter
	for key, text := range map[string]string{
		"general.architecture": "llama", "general.name": "tiny", "tokenizer.ggml.model": "llama", "tokenizer.chat_template": chatTemplate,
	} {
		metadata.entry(key, ggufString, text)
	}
	for key, number := range map[string]uint32{
		"general.file_type": 0, "llama.context_length": 8192, "llama.embedding_length": width, "llama.feed_forward_length": width,
		"llama.block_count": 1, "llama.attention.head_count": 1, "llama.attention.head_count_kv": 1,
		"tokenizer.ggml.bos_token_id": 1, "tokenizer.ggml.eos_token_id": endOfText,
	} {
		metadata.entry(key, ggufUint32, number)
	}
	metadata.entry("llama.attention.layer_norm_rms_epsilon", ggufFloat32, float32(1e-5))
	count := uint64(len(tokens))
	metadata.entry("tokenizer.ggml.token_type", ggufArray, ggufInt32, count, types)
	metadata.entry("tokenizer.ggml.scores", ggufArray, ggufFloat32, count, make([]float32, count))
	metadata.entry("tokenizer.ggml.tokens", ggufArray, ggufString, count)
	for _, token := range tokens {
		metadata.put(token)
	}

	var index, weights ggufWriter
	tensor := func(name string, values []float32, shape ...uint64) {
		const float32Tensor = uint32(0)
		index.entry(name+".weight", uint32(len(shape)), shape, float32Tensor, uint64(weights.Len()))
		weights.put(values)
		weights.align()
	}
	tensor("token_embd", embedding, width, count)
	tensor("output", output, width, count)
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		tensor(name, slices.Repeat([]float32{1}, width), width)
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		tensor("blk.0."+name, make([]float32, width*width), width, width)
	}

	var file ggufWriter
	file.put([]byte("GGUF"), uint32(3), index.entries, metadata.entries, metadata.Bytes(), index.Bytes())
	file.align()
	file.put(weights.Bytes())
	path = filepath.Join(t.TempDir(), "tiny.gguf")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
