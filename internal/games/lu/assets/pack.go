package assets

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/filewire"
)

const (
	catalogName = "versions/primary.pki"
	// resPrefix starts every path in the catalog, and every path that a key is made from.
	resPrefix = `client\res\`
	// maxIndexSize bounds the catalog and each pack's directory.
	maxIndexSize = 64 << 20
	trailerSize  = 8
)

// Key returns the number by which the catalog and the packs know a file within res. It is
// a CRC with the high bit first, which hash/crc32 does not offer.
func Key(name string) uint32 {
	const polynomial = 0x04c11db7
	crc := uint32(math.MaxUint32)
	for _, b := range []byte(resPrefix + strings.ToLower(strings.ReplaceAll(name, "/", `\`)) + "\x00\x00\x00\x00") {
		crc ^= uint32(b) << 24
		for range 8 {
			crc = crc<<1 ^ crc>>31*polynomial
		}
	}
	return crc
}

// A catalog gives the path, within res, of the pack that holds each key.
type catalog map[uint32]string

// readCatalog looks beside the client's folder and within it. An unpacked client has none.
func readCatalog(res string) (catalog, error) {
	for _, above := range []string{"../..", ".."} {
		name, err := find(filepath.Join(res, above), catalogName)
		if err != nil {
			continue // These folders need not be the client's, nor be readable.
		}
		data, err := ReadLoose(name, maxIndexSize)
		if err != nil {
			return nil, err
		}
		packs, err := parseCatalog(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return packs, nil
	}
	return nil, nil
}

func parseCatalog(data []byte) (catalog, error) {
	var file filewire.Catalog
	if _, err := filewire.Read(data, &file); err != nil {
		return nil, err
	}
	names := make([]string, len(file.Packs))
	for i, pack := range file.Packs {
		name := strings.ToLower(strings.ReplaceAll(pack.Path, "/", `\`))
		names[i] = strings.ReplaceAll(strings.TrimPrefix(name, resPrefix), `\`, "/")
	}
	packs := make(catalog, len(file.Files))
	for _, entry := range file.Files {
		if int64(entry.Pack) >= int64(len(names)) {
			return nil, fmt.Errorf("a file is in pack %d, and there are only %d", entry.Pack, len(names))
		}
		packs[entry.Key] = names[entry.Pack]
	}
	return packs, nil
}

func (f *Folder) readPacked(name string, limit int) ([]byte, error) {
	packs, err := f.catalog()
	if err != nil {
		return nil, err
	}
	pack, listed := packs[Key(name)]
	switch {
	case packs == nil:
		return nil, fmt.Errorf("%w in %s, and there is no %s to say which pack has it", fs.ErrNotExist, f.res, catalogName)
	case !listed:
		return nil, fmt.Errorf("%w in %s or its packs", fs.ErrNotExist, f.res)
	}
	found, err := find(f.res, pack)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("it is in %.200q, which is missing from %s", pack, f.res)
	}
	if err != nil {
		return nil, err
	}
	data, err := readFromPack(found, Key(name), limit)
	if err != nil {
		return nil, fmt.Errorf("in the pack %s: %w", found, err)
	}
	return data, nil
}

func readFromPack(name string, key uint32, limit int) ([]byte, error) {
	if err := checkFile(name, math.MaxUint32); err != nil {
		return nil, err
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return pack{io.NewSectionReader(file, 0, size)}.extract(key, limit)
}

// A pack is a .pk file. Only the parts that are needed are read, since it may be large.
type pack struct{ *io.SectionReader }

func (p pack) bytes(offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || offset+size > p.Size() {
		return nil, fmt.Errorf("it is cut short or is no pack: it has %d bytes, and %d are wanted at %d", p.Size(), size, offset)
	}
	data := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(p, offset, size), data)
	return data, err
}

func (p pack) read(offset, size int64, part filewire.Part) error {
	data, err := p.bytes(offset, size)
	if err == nil {
		_, err = filewire.Read(data, part)
	}
	return err
}

func (p pack) extract(key uint32, limit int) ([]byte, error) {
	var trailer filewire.PackTrailer
	if err := p.read(p.Size()-trailerSize, trailerSize, &trailer); err != nil {
		return nil, err
	}
	var directory filewire.PackDirectory
	start := int64(trailer.Directory)
	if err := p.read(start, min(p.Size()-trailerSize-start, maxIndexSize), &directory); err != nil {
		return nil, fmt.Errorf("its directory: %w", err)
	}
	i := slices.IndexFunc(directory.Files, func(e filewire.PackEntry) bool { return e.Key == key })
	if i < 0 {
		return nil, errors.New("the catalog puts the file here, but it is not in the pack's directory")
	}
	entry := directory.Files[i]
	switch {
	case int64(entry.Size) > int64(limit):
		return nil, fmt.Errorf("the file has %d bytes, and at most %d are read", entry.Size, limit)
	case !entry.Compressed:
		return p.bytes(int64(entry.Offset), int64(entry.Size))
	}
	data, err := p.bytes(int64(entry.Offset), int64(entry.PackedSize))
	if err != nil {
		return nil, err
	}
	return inflate(data, int(entry.Size))
}

// inflate returns the plain form of an sd0 file, which must have that size.
func inflate(data []byte, size int) ([]byte, error) {
	var file filewire.Segmented
	if _, err := filewire.Read(data, &file); err != nil {
		return nil, fmt.Errorf("the compressed file: %w", err)
	}
	var plain bytes.Buffer
	for i, segment := range file.Segments {
		r, err := zlib.NewReader(bytes.NewReader(segment.Data))
		if err == nil {
			_, err = plain.ReadFrom(io.LimitReader(r, int64(size-plain.Len())+1))
		}
		if err != nil {
			return nil, fmt.Errorf("segment %d of the compressed file: %w", i+1, err)
		}
		if plain.Len() > size {
			break
		}
	}
	if plain.Len() != size {
		return nil, fmt.Errorf("the compressed file does not have the %d bytes that the pack's directory says", size)
	}
	return plain.Bytes(), nil
}
