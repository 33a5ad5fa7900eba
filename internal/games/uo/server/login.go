package server

import (
	"net/netip"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/uo"
)

// serveLogin checks the password, lists this one shard, and sends the client back
// to the same port with a key. Then it leaves the hanging up to the client, which
// might take an early close for a failure.
func (c *client) serveLogin(login *uo.AccountLogin) {
	var session *account.Session
	var err error
	c.WatchWhile(func() { // A client that hangs up gives up its place in the line for a hasher.
		session, err = c.server.env.Accounts.Login(c.Context(), c.Path.Remote, login.Account, login.Password)
	})
	if err != nil {
		if c.reason() == nil {
			c.WarnLimited("refused a login", "account", login.Account, "reason", err)
		}
		c.rejectAtClose(err)
		return
	}
	defer c.admit(session)()

	address := c.AdvertisedAddr()
	ip := address.Addr()
	if !ip.Is4() {
		ip = netip.IPv4Unspecified() // ClassicUO then goes back to the host that it has.
	}
	shards := uo.NewAccountLoginAck()
	shards.Shards = []uo.Shard{{Name: c.server.config.Name, Address: ip}}
	c.send(shards)

	relayed := false
	for m := range c.requests {
		if _, ok := m.(*uo.PlayServer); ok && !relayed {
			t := ticket{session: session, credentials: digest(login.Account, login.Password)}
			t.version, t.reported = c.stream.Version()
			c.send(&uo.PlayServerAck{Address: ip, Port: address.Port(), Key: c.server.relay.issue(t, time.Now())})
			relayed = true
		}
	}
	if !relayed {
		c.rejectAtClose(c.reason())
	}
}
