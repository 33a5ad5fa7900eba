package follow

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"
)

// DefaultRetroArch is where RetroArch takes its network commands, unless it is told otherwise.
const DefaultRetroArch = "127.0.0.1:55355"

// retroArchTimeout is for the answers to one reading. RetroArch gives them between two frames.
const retroArchTimeout = time.Second

var (
	errNoAnswer = errors.New("it does not answer; start it, and turn on Settings, Network, Network Commands")
	errNoMemory = errors.New("it runs no game whose memory can be read; load the game, or try the core Nestopia")
)

// Where the cartridge's RAM begins: on the console, and for READ_CORE_RAM while RetroArch's
// achievements have not identified the console. It then puts that RAM right after the console's own.
const cartridgeRAM, packedCartridgeRAM = 0x6000, 0x800

// A retroArch reads memory through RetroArch's network commands.
type retroArch struct {
	address string
	// commands has first the one that worked last. Only a core that publishes a memory map
	// answers READ_CORE_MEMORY, and only a build with achievements has READ_CORE_RAM.
	commands [2]string
}

const readMemory, readRAM = "READ_CORE_MEMORY", "READ_CORE_RAM"

func newRetroArch(address string) *retroArch {
	return &retroArch{address: address, commands: [2]string{readMemory, readRAM}}
}

func (r *retroArch) String() string { return "RetroArch at " + r.address }

func (r *retroArch) read(ctx context.Context) (memory, error) {
	m, firstErr := r.readWith(ctx, r.commands[0])
	if firstErr == nil {
		return m, nil
	}
	m, err := r.readWith(ctx, r.commands[1])
	if err == nil {
		r.commands[0], r.commands[1] = r.commands[1], r.commands[0]
	} else if errors.Is(firstErr, errNoMemory) {
		err = firstErr
	}
	return m, err
}

// readWith always tries the console's own addresses first. Where those work, the packed ones
// work too, but give other bytes.
func (r *retroArch) readWith(ctx context.Context, command string) (memory, error) {
	m, err := r.ask(ctx, command, cartridgeRAM)
	if command == readRAM && errors.Is(err, errNoMemory) {
		return r.ask(ctx, command, packedCartridgeRAM)
	}
	return m, err
}

// ask requests all spans at once, so that the answers are nearly always of one frame. It takes
// a new socket, at which no late answer to an earlier reading can arrive.
func (r *retroArch) ask(ctx context.Context, command string, cartridgeAt int) (memory, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "udp", r.address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(retroArchTimeout)) // A closed socket fails below.

	shift := cartridgeAt - cartridgeRAM
	for _, s := range spans {
		if s.Address >= cartridgeRAM {
			s.Address += shift
		}
		if _, err := fmt.Fprintf(conn, "%s %x %d\n", command, s.Address, s.Size); err != nil {
			return nil, errNoAnswer
		}
	}
	answered, datagram := memory{}, make([]byte, 256)
	for range spans {
		n, err := conn.Read(datagram)
		if err != nil {
			return nil, errNoAnswer
		}
		// A refusal has -1 in the place of the bytes, and so leaves a gap.
		_ = answered.add(strings.TrimPrefix(string(datagram[:n]), command))
	}
	m := memory{}
	for address, b := range answered {
		if address >= cartridgeAt {
			address -= shift
		}
		m[address] = b
	}
	if !m.complete() {
		return nil, errNoMemory
	}
	return m, nil
}
