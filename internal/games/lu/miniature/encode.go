package miniature

import (
	"github.com/retrowire/retrowire/internal/games/lu/filewire"
	"github.com/retrowire/retrowire/wire"
)

// EncodeZone returns a .luz file.
func EncodeZone(zone filewire.Zone, paths ...filewire.Path) []byte {
	const hasPaths = 35
	if zone.Version < hasPaths {
		return encode(&zone)
	}
	var body []byte
	for i := range paths {
		body = append(body, encode(&paths[i])...)
	}
	const restOfHeader = 8
	header := filewire.PathsHeader{Size: uint32(restOfHeader + len(body)), Count: uint32(len(paths))}
	return append(encode(&zone, &header), body...)
}

// EncodeLevel returns a .lvl file with chunks.
func EncodeLevel(version, revision uint32, objects ...filewire.Object) []byte {
	const header, secondChunk = 32, 64 // Both are padded to a multiple of 16.
	body := padded(encodeObjects(version, objects))
	file := appendChunk(nil, &filewire.ContentsChunk{Size: secondChunk, Data: header})
	file = padded(append(file, encode(&filewire.Contents{Version: version, Revision: revision, Objects: secondChunk})...))
	file = appendChunk(file, &filewire.ObjectsChunk{Size: uint32(header + len(body)), Data: secondChunk + header})
	return append(file, body...)
}

func appendChunk(file []byte, header wire.Message) []byte {
	file, err := header.Append(file, wire.Context{From: wire.Server})
	if err != nil {
		panic(err)
	}
	return padded(file)
}

// EncodeUnchunked returns a .lvl file without chunks.
func EncodeUnchunked(version uint16, revision uint32, objects ...filewire.Object) []byte {
	head := filewire.Unchunked{
		Version: version, VersionAgain: version, Revision: revision, Sky: "sky.nif",
		Culling: make([]filewire.Vec3, 2), EditorColors: make([]filewire.Vec3, 3),
	}
	return append(encode(&head), encodeObjects(uint32(version), objects)...)
}

func encodeObjects(version uint32, objects []filewire.Object) []byte {
	parts := []filewire.Part{&filewire.Count{N: uint32(len(objects))}}
	for i := range objects {
		parts = append(parts, objects[i].In(version))
	}
	return encode(parts...)
}

func padded(data []byte) []byte { return append(data, make([]byte, -len(data)&15)...) }
