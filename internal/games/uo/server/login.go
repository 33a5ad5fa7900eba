package server

import (
	"errors"
	"net/netip"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/uo"
)

// serveLogin checks the password, lists this one shard, and sends the client back
// to the same port with a key. Then it leaves the hanging up to the client, which
// might take an early close for a failure.
func (c *client) serveLogin(login *uo.AccountLogin) {
	session, err := c.server.env.Accounts.Login(c.Context(), c.Path.Remote, login.Account, login.Password)
	if err != nil {
		c.WarnLimited("refused a login", "account", login.Account, "reason", err)
		c.send(&uo.AccountLoginRejected{Reason: rejection(err)})
		return
	}
	defer c.admit(session)()

	address := c.AdvertisedAddr()
	ip := address.Addr()
	if !ip.Is4() {
		ip = netip.IPv4Unspecified() // ClassicUO then goes back to the host that it has.
	}
	shards := uo.NewAccountLoginAck()
	shards.Shards = []uo.Shard{{Name: c.server.options.ShardName, Address: ip}}
	c.send(shards)

	relayed := false
	for m := range c.messages {
		if _, ok := m.(*uo.PlayServer); ok && !relayed {
			t := ticket{session: session, credentials: digest(login.Account, login.Password)}
			t.version, t.reported = c.stream.Version()
			c.send(&uo.PlayServerAck{Address: ip, Port: address.Port(), Key: c.server.relay.issue(t, time.Now())})
			relayed = true
		}
	}
}

func rejection(err error) uo.LoginRejection {
	switch {
	case errors.Is(err, account.ErrUnknown), errors.Is(err, account.ErrBadName), errors.Is(err, account.ErrClosed):
		return uo.LoginRejectionInvalid
	case errors.Is(err, account.ErrWrongPassword), errors.Is(err, account.ErrBadPassword):
		return uo.LoginRejectionBadPassword
	case errors.Is(err, account.ErrBanned):
		return uo.LoginRejectionBlocked
	}
	return uo.LoginRejectionCommunication
}
