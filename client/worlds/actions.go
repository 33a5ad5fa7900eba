package worlds

import (
	"strings"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

type buddy struct {
	name   string // as it was added
	online bool
}

// Say sends a line to the room. One that does not fit in a frame, from about 250
// bytes up, is an error that is [wire.ErrTooLong].
func (c *Client) Say(text string) error { return c.Send(&worlds.Text{ObjID: selfID, Text: text}) }

// Whisper sends a line to one user, wherever they are. Its length is limited as
// that of [Client.Say] is.
func (c *Client) Whisper(to, text string) error {
	return c.Send(&worlds.Whisper{ObjID: worlds.ObjID{Short: worlds.LongID, Name: to}, Text: text})
}

// SetAvatar changes what others see.
func (c *Client) SetAvatar(url string) error {
	if err := c.request(ownProperty(worlds.PropertyIDBitmap, url)); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.avatar = url
	return nil
}

// SetAsleep shows the user as away, or as back.
func (c *Client) SetAsleep(asleep bool) error {
	var value string
	if asleep {
		value = "asleep"
	}
	return c.request(ownProperty(worlds.PropertyIDAsleep, value))
}

func ownProperty(id worlds.PropertyID, value string) wire.Message {
	p := worlds.Property{ID: id, Flags: worlds.PropertyFlagsAutoUpdate, Access: worlds.PropertyAccessPossess, Value: value}
	return &worlds.PropSet{ObjID: selfID, Properties: []worlds.Property{p}}
}

// AddBuddy asks to be told when a user is online. The list lasts for this session.
func (c *Client) AddBuddy(name string) error {
	m := buddyUpdate(name, worlds.BuddyActionAdd)
	if _, err := m.Append(nil, wire.Context{From: wire.Client}); err != nil {
		return err // On the list, it would fail each later login.
	}
	c.mu.Lock()
	c.buddies[strings.ToLower(name)] = buddy{name: name}
	c.mu.Unlock()
	return c.request(m)
}

// RemoveBuddy undoes [Client.AddBuddy].
func (c *Client) RemoveBuddy(name string) error {
	c.mu.Lock()
	delete(c.buddies, strings.ToLower(name))
	c.mu.Unlock()
	return c.request(buddyUpdate(name, worlds.BuddyActionRemove))
}

// Buddies tells of each buddy whether they are online.
func (c *Client) Buddies() map[string]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	online := make(map[string]bool)
	for _, b := range c.buddies {
		online[b.name] = b.online
	}
	return online
}

// buddyList returns what tells a server of all buddies. The caller holds c.mu.
func (c *Client) buddyList() (updates []wire.Message) {
	for _, b := range c.buddies {
		updates = append(updates, buddyUpdate(b.name, worlds.BuddyActionAdd))
	}
	return updates
}

func buddyUpdate(name string, action worlds.BuddyAction) wire.Message {
	return &worlds.BuddyListUpdate{ObjID: selfID, Name: name, Action: action}
}
