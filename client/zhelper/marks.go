package zhelper

import (
	"context"
	"errors"

	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// ErrNoMap means that the server has no map left for a new dungeon.
var ErrNoMap = errors.New("every dungeon map is taken")

// SetOverworldIcon says what a screen holds. A screen is row*16 + column.
func (c *Client) SetOverworldIcon(screen uint8, icon zhelper.OverworldIcon) error {
	return c.Send(&zhelper.SetOverworldIcon{Screen: screen, Icon: icon})
}

// SetOverworldMarker sets or clears the player's own marker on a screen.
func (c *Client) SetOverworldMarker(screen uint8, marked bool) error {
	return c.Send(&zhelper.SetOverworldMarker{Screen: screen, Slot: uint8(c.Slot()), Marked: marked})
}

// SetOverworldStart marks the screen on which the game starts, or with
// [zhelper.None] clears that mark.
func (c *Client) SetOverworldStart(screen uint8) error {
	return c.Send(&zhelper.SetStartMarker{Screen: screen})
}

// SetDungeonIcon says what a room holds. A dungeon is a map from 0 to 8, here
// and in every other method, and a room is row*8 + column.
func (c *Client) SetDungeonIcon(dungeon, room uint8, icon zhelper.DungeonIcon) error {
	return c.Send(&zhelper.SetDungeonIcon{Map: dungeon, Room: room, Icon: icon})
}

// SetDungeonMarker sets or clears the player's own marker on a room.
func (c *Client) SetDungeonMarker(dungeon, room uint8, marked bool) error {
	return c.Send(&zhelper.SetDungeonMarker{Map: dungeon, Room: room, Slot: uint8(c.Slot()), Marked: marked})
}

// SetDungeonStart marks the room by which a dungeon is entered, or with
// [zhelper.None] clears that mark.
func (c *Client) SetDungeonStart(dungeon, room uint8) error {
	// On the wire 0 is the overworld, which the sum must not wrap round to.
	return c.Send(&zhelper.SetStartMarker{Map: max(dungeon+1, dungeon), Screen: room})
}

// SetDungeonNumber says which level a map shows. -1 and 0 are unknown.
func (c *Client) SetDungeonNumber(dungeon uint8, level int8) error {
	return c.Send(&zhelper.SetDungeonNumber{Map: dungeon, Number: level})
}

// SetDungeonColor sets the colour in which a map is drawn.
func (c *Client) SetDungeonColor(dungeon uint8, color zhelper.Color) error {
	return c.Send(&zhelper.SetDungeonColor{Map: dungeon, Color: color})
}

// SetHorizontalDoor sets the door to the right of a room. The door is
// row*7 + column.
func (c *Client) SetHorizontalDoor(dungeon, door uint8, icon zhelper.Door) error {
	return c.Send(&zhelper.SetHorizontalDoor{Map: dungeon, Door: door, Icon: icon})
}

// SetVerticalDoor sets the door below a room. The door is row*8 + column.
func (c *Client) SetVerticalDoor(dungeon, door uint8, icon zhelper.Door) error {
	return c.Send(&zhelper.SetVerticalDoor{Map: dungeon, Door: door, Icon: icon})
}

// SetClassicIcon says what a cell of a classic map holds.
func (c *Client) SetClassicIcon(classicMap, screen uint8, icon zhelper.DungeonIcon) error {
	return c.Send(&zhelper.SetClassicIcon{Map: classicMap, Screen: screen, Icon: icon})
}

// SetClassicMarker sets or clears the player's own marker on a classic map.
func (c *Client) SetClassicMarker(classicMap, screen uint8, marked bool) error {
	return c.Send(&zhelper.SetClassicMarker{Map: classicMap, Screen: screen, Slot: uint8(c.Slot()), Marked: marked})
}

// SetItem fills one of the 24 item boxes.
func (c *Client) SetItem(box uint8, item zhelper.Item) error {
	return c.Send(&zhelper.SetItemBox{Box: box, Item: item})
}

// SetHint notes the region that one of the nine hints names.
func (c *Client) SetHint(hint uint8, region zhelper.Region) error {
	return c.Send(&zhelper.SetLocationHint{Hint: hint, Region: region})
}

// SetLocation tells the others where the player is.
func (c *Client) SetLocation(location zhelper.Location) error {
	return c.Send(&zhelper.SetPlayerLocation{Location: location})
}

// DungeonMap asks which map shows the dungeon with this NES palette and start
// screen. The server assigns one to a dungeon that nobody has entered.
//
// Answers are matched to requests by their order, so do not also pass a
// [zhelper.DungeonMapRequest] to [Client.Send].
func (c *Client) DungeonMap(ctx context.Context, palette [4]uint8, start uint8) (uint8, error) {
	request := zhelper.NewDungeonMapRequest()
	request.Palette, request.Start = palette, start
	answer, err := c.ask(request)
	if err != nil {
		return zhelper.None, err
	}
	select {
	case dungeon := <-answer:
		if dungeon == zhelper.None {
			return dungeon, ErrNoMap
		}
		return dungeon, nil
	case <-ctx.Done():
		return zhelper.None, context.Cause(ctx)
	case <-c.session.Context().Done():
		return zhelper.None, c.session.Err()
	}
}

func (c *Client) ask(request *zhelper.DungeonMapRequest) (<-chan uint8, error) {
	// Checked first, as a waiter with no request would take another's answer.
	if err := request.Validate(wire.Context{}); err != nil {
		return nil, err
	}
	answer := make(chan uint8, 1)
	c.asking.Lock()
	defer c.asking.Unlock()
	c.shared.Lock()
	c.shared.mapWaiters = append(c.shared.mapWaiters, answer)
	c.shared.Unlock()
	return answer, c.Send(request)
}
