package capture

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// maxZip limits a zip, which is held in memory.
const maxZip = 1 << 30

// A zipEntry is one message of LEGO Universe, in a file that is named for its number
// and ports. The punctuation between them is unconfirmed.
type zipEntry struct {
	*zip.File
	folder   string // Each holds one visit to the game.
	number   int
	from, to uint16
}

var zipName = regexp.MustCompile(`^(\d{1,9})\D+(\d{1,5})\D+(\d{1,5})(?:\D|$)`)

func readZip(r *bufio.Reader, o Options, h *traffic.Handler) error {
	data, err := io.ReadAll(io.LimitReader(r, maxZip+1))
	if err != nil {
		return err
	} else if len(data) > maxZip {
		return fmt.Errorf("it is a zip larger than the limit of %d MiB", maxZip>>20)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("the zip is damaged or cut short: %w", err)
	}
	entries, parts, others := sortZip(archive.File)
	switch {
	case len(others) == 1 && entries == nil:
		return readZipped(others[0], o, h)
	case entries == nil:
		return errors.New("the zip holds no messages, with names such as 41_2005-50123_[53].bin; unzip it, and name one capture or log")
	}
	protocol, err := o.logged("lu")
	if err != nil {
		return err
	}
	v := zipConnections{ports: o.Ports, protocol: protocol, handler: h, connections: map[zipConnectionKey]*traffic.Reader{}}
	for _, e := range entries {
		if err := v.take(e); err != nil {
			h.Lost("%q: %v", e.Name, err)
		}
	}
	if parts > 0 {
		h.Note("passed over %s with \"of\" in the name, taken for parts of messages", plural.Of(parts, "file"))
	}
	if others != nil {
		h.Note("passed over %s not named as a message is", plural.Of(len(others), "file"))
	}
	return nil
}

func sortZip(all []*zip.File) (entries []zipEntry, parts int, others []*zip.File) {
	for _, file := range all {
		folder, name := path.Split(strings.ReplaceAll(file.Name, `\`, "/"))
		match := zipName.FindStringSubmatch(name)
		if name == "" || strings.HasPrefix(name, ".") {
			continue
		} else if match == nil || !strings.EqualFold(path.Ext(name), ".bin") {
			others = append(others, file)
			continue
		}
		number, _ := strconv.Atoi(match[1])
		from, fromErr := strconv.ParseUint(match[2], 10, 16)
		to, toErr := strconv.ParseUint(match[3], 10, 16)
		switch {
		case fromErr != nil || toErr != nil:
			others = append(others, file)
		case strings.Contains(name, "of"):
			parts++
		default:
			entries = append(entries, zipEntry{file, folder, number, uint16(from), uint16(to)})
		}
	}
	slices.SortStableFunc(entries, func(a, b zipEntry) int {
		return cmp.Or(cmp.Compare(a.folder, b.folder), cmp.Compare(a.number, b.number))
	})
	return entries, parts, others
}

// readZipped reads a capture or a log that was zipped to be attached.
func readZipped(file *zip.File, o Options, h *traffic.Handler) error {
	r, err := file.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	in, err := open(r, nil)
	if err == nil {
		err = in.Read(o, h)
	}
	if err != nil {
		return fmt.Errorf("%q: %w", file.Name, err)
	}
	return nil
}

// A zipConnections makes connections of a zip's entries.
type zipConnections struct {
	ports       []uint16
	protocol    *traffic.Protocol
	handler     *traffic.Handler
	connections map[zipConnectionKey]*traffic.Reader
	client      uint16 // the port of the latest connection's
}

type zipConnectionKey struct {
	folder         string
	client, server uint16
}

func (v *zipConnections) take(e zipEntry) error {
	key, from, err := v.direction(e)
	if err != nil {
		return err
	}
	r, err := e.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	if e.UncompressedSize64 == 0 || e.UncompressedSize64 > wire.MaxFrame {
		return fmt.Errorf("it has %d bytes, where a message has from 1 to %d", e.UncompressedSize64, wire.MaxFrame)
	}
	data, err := io.ReadAll(r) // The zip's reader refuses more than that size.
	if err != nil {
		return err
	}
	if v.connections[key] == nil {
		v.connections[key] = traffic.NewReader(&traffic.Connection{ID: len(v.connections) + 1, Protocol: v.protocol}, v.handler)
		v.client = key.client
	}
	v.connections[key].Take(traffic.Message{From: from, Version: v.protocol.Version, Bytes: data})
	return nil
}

// direction goes by the ports. A client's may be among the servers' by chance.
func (v *zipConnections) direction(e zipEntry) (zipConnectionKey, wire.Side, error) {
	const authPort, firstWorldPort, lastWorldPort = 1001, 2001, 2200
	likelihood := func(key zipConnectionKey) int {
		switch {
		case v.connections[key] != nil:
			return 4
		case slices.Contains(v.ports, key.server), key.server == authPort:
			return 3
		case key.server < firstWorldPort || key.server > lastWorldPort:
			return 0
		case key.client == v.client:
			return 2
		}
		return 1
	}
	up, down := zipConnectionKey{e.folder, e.from, e.to}, zipConnectionKey{e.folder, e.to, e.from}
	switch cmp.Compare(likelihood(up), likelihood(down)) {
	case 1:
		return up, wire.Client, nil
	case -1:
		return down, wire.Server, nil
	}
	return up, 0, fmt.Errorf("either of ports %d and %d may be the server's; give it with --port", e.from, e.to)
}
