package uo

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil/vectors"
)

type huffmanVector struct{ Plain, Compressed vectors.Hex }

func huffmanVectors(t testing.TB) []huffmanVector {
	list := vectors.Lines[huffmanVector](t, "vectors/uo-huffman.jsonl")
	if len(list) == 0 {
		t.Fatal("there are no vectors")
	}
	return list
}

// compressByBit is the plain coder: the reference of the tests, and the baseline
// of the benchmarks.
func compressByBit(dst, packet []byte) []byte {
	var current, n byte
	for i := range len(packet) + 1 {
		c := codes[endOfPacket]
		if i < len(packet) {
			c = codes[packet[i]]
		}
		for bit := int(c.bits) - 1; bit >= 0; bit-- {
			current = current<<1 | byte(c.value>>bit&1)
			if n++; n == 8 {
				dst, n = append(dst, current), 0
			}
		}
	}
	if n > 0 {
		dst = append(dst, current<<(8-n))
	}
	return dst
}

// codeTree has each node's two children: a later node, or a symbol's complement.
var codeTree = func() [][2]int16 {
	tree := make([][2]int16, 1)
	for symbol, c := range codes {
		var node int16
		for bit := c.bits - 1; bit > 0; bit-- {
			if tree[node][c.value>>bit&1] == 0 {
				tree[node][c.value>>bit&1] = int16(len(tree))
				tree = append(tree, [2]int16{})
			}
			node = tree[node][c.value>>bit&1]
		}
		tree[node][c.value&1] = ^int16(symbol)
	}
	return tree
}()

func decompressByBit(dst, src []byte) []byte {
	var node int16
	for _, b := range src {
		for bit := 7; bit >= 0; bit-- {
			node = codeTree[node][b>>bit&1]
			if node == ^endOfPacket {
				node = 0
				break
			} else if node < 0 {
				dst, node = append(dst, byte(^node)), 0
			}
		}
	}
	return dst
}

func decompress(dst, src []byte) []byte { return new(Decompressor).Append(dst, src) }

func TestHuffmanVectors(t *testing.T) {
	var plain, compressed []byte
	for i, v := range huffmanVectors(t) {
		if got := Compress(nil, v.Plain); !bytes.Equal(got, v.Compressed) {
			t.Errorf("line %d: compressed to %x, want %x", i+1, got, []byte(v.Compressed))
		}
		if got := decompress(nil, v.Compressed); !bytes.Equal(got, v.Plain) {
			t.Errorf("line %d: decompressed to %x, want %x", i+1, got, []byte(v.Plain))
		}
		plain, compressed = append(plain, v.Plain...), append(compressed, v.Compressed...)
	}
	for size := 1; size <= 17; size++ {
		var d Decompressor
		var got []byte
		for piece := range slices.Chunk(compressed, size) {
			got = d.Append(got, piece)
		}
		if !bytes.Equal(got, plain) {
			t.Errorf("in pieces of %d bytes, the joined vectors decompress to something else", size)
		}
	}
}

// The answers are ModernUO's. The digest is of its codes for the bytes 0 to 255, each
// compressed alone, since a wrong code would survive any round trip.
func TestHuffmanKnownAnswers(t *testing.T) {
	for plain, compressed := range map[string]string{
		"212d06a208f90238": "c3483b6d782108ae7a",
		"222d01":           "6f907f40",
		"bf0006002600":     "80cec6b8d0",
	} {
		if got := Compress(nil, unhex(t, plain)); !bytes.Equal(got, unhex(t, compressed)) {
			t.Errorf("%s is compressed to %x", plain, got)
		}
		if got := decompress(nil, unhex(t, compressed)); !bytes.Equal(got, unhex(t, plain)) {
			t.Errorf("%s is decompressed to %x", compressed, got)
		}
	}
	var all []byte
	for b := range 256 {
		all = Compress(all, []byte{byte(b)})
	}
	if got := fmt.Sprintf("%x", sha256.Sum256(all)); got != "040c86e8335d5665a9818deffb40483d09e77d6ea30396bd19552b0334750250" {
		t.Errorf("the table has changed: its digest is %s", got)
	}
}

func TestHuffmanCodeIsComplete(t *testing.T) {
	covered := 0
	for _, c := range codes {
		covered += 1 << (longestCode - c.bits)
	}
	if covered != len(firstSymbol) || slices.Contains(firstSymbol[:], run{}) {
		t.Errorf("the codes cover %d of %d windows, or overlap", covered, len(firstSymbol))
	}
}

func TestHuffmanDoesNotAllocate(t *testing.T) {
	packet := bytes.Repeat([]byte{0xa6, 0}, 50)
	compressed, plain := make([]byte, 0, 166), make([]byte, 0, 1024)
	if n := testing.AllocsPerRun(10, func() { decompress(plain, Compress(compressed, packet)) }); n != 0 {
		t.Errorf("%v allocations, want none", n)
	}
}

func FuzzHuffman(f *testing.F) {
	f.Add([]byte{}, uint8(0))
	f.Add(make([]byte, 67), uint8(2))
	f.Add(slices.Concat([]byte("Aldous F"), make([]byte, 16), []byte("\x00W\x00e\x00l\x00l"), make([]byte, 9)), uint8(3))
	for symbol, c := range codes[:endOfPacket] {
		if c.bits == longestCode {
			f.Add(bytes.Repeat([]byte{byte(symbol)}, symbol), uint8(symbol))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		used := append([]byte("kept"), bytes.Repeat([]byte{0xff}, 2*len(data)+16)...) // Spare capacity need not be zero.
		compressed := Compress(used[:4], data)
		if want := compressByBit([]byte("kept"), data); !bytes.Equal(compressed, want) {
			t.Fatalf("compressed to %x, want %x", compressed, want)
		}
		if got := decompress(nil, compressed[4:]); !bytes.Equal(got, data) {
			t.Fatalf("came back as %x", got)
		}
		var d Decompressor
		var got []byte
		for piece := range slices.Chunk(data, int(size)+1) {
			got = d.Append(got, piece)
		}
		if want := decompressByBit(nil, data); !bytes.Equal(got, want) {
			t.Fatalf("decompressed to %x, want %x", got, want)
		}
	})
}

// BenchmarkHuffman makes one call for each vector, and counts plain bytes. The
// set "packets" leaves out the vectors that are runs of test bytes.
func BenchmarkHuffman(b *testing.B) {
	all := huffmanVectors(b)
	packets := all[:slices.IndexFunc(all, func(v huffmanVector) bool { return v.Plain[0] == 0 })]
	for _, set := range []struct {
		name string
		list []huffmanVector
	}{{"packets", packets}, {"all", all}} {
		var plain, compressed [][]byte
		for _, v := range set.list {
			plain, compressed = append(plain, v.Plain), append(compressed, v.Compressed)
		}
		measure := func(name string, coder func(dst, src []byte) []byte, inputs [][]byte) {
			b.Run(set.name+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(slices.Concat(plain...))))
				out := make([]byte, 0, 1<<16)
				for b.Loop() {
					for _, input := range inputs {
						coder(out, input)
					}
				}
			})
		}
		measure("compress", Compress, plain)
		measure("compress_by_bit", compressByBit, plain)
		measure("decompress", decompress, compressed)
		measure("decompress_by_bit", decompressByBit, compressed)
	}
}
