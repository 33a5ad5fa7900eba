package world

import "github.com/retrowire/retrowire/protocol/uo"

// The ranges of serials. Characters have those below the creatures', and get them from the database.
const (
	firstCreatureSerial uo.Serial = 0x0800_0000
	firstItemSerial     uo.Serial = 0x4000_0000
	endOfSerials        uo.Serial = 0x7fff_ff00
)

// Serials holds the last serial that was given out of each range. It is saved with
// every change, so a serial on the disk is never given again after a restart.
type Serials struct{ Creature, Item uo.Serial }

func (w *World) newCreatureSerial() uo.Serial {
	return nextFree(&w.serials.Creature, firstCreatureSerial, firstItemSerial, w.mobiles)
}

func (w *World) newItemSerial() uo.Serial {
	return nextFree(&w.serials.Item, firstItemSerial, endOfSerials, w.items)
}

// nextFree counts on from the last serial. At the end of the range it starts again, and skips those in use.
func nextFree[T any](last *uo.Serial, first, end uo.Serial, inUse map[uo.Serial]*T) uo.Serial {
	for {
		*last++
		if *last < first || *last >= end {
			*last = first
		}
		if inUse[*last] == nil {
			return *last
		}
	}
}
