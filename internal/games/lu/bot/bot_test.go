package bot_test

import (
	"context"
	"net"
	"testing"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/bot/bottest"
	lubot "github.com/retrowire/retrowire/internal/games/lu/bot"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

func TestBotsFoundGuildsAndKeepThem(t *testing.T) {
	t.Parallel()
	options := bottest.Serve(t, "lu")
	options.Group = 3
	for _, options.Count = range []int{4, 6} { // The second run fills up the second guild.
		report := bottest.WantClean(t, lubot.Script, options, "move_seen", "chat_echo", "chat_heard", "guild_chat_echo")
		said, heard := report.Latencies["guild_chat_echo"].Count, report.Latencies["guild_chat_heard"].Count
		if options.Count == 6 && heard != 2*said {
			t.Errorf("in guilds of three, %d lines were heard %d times", said, heard)
		}
	}
}

func TestFaults(t *testing.T) {
	t.Parallel()
	lift := func(m *lu.ReplicaSerialization) { m.Player.Physics.Motion.Value.Frame.Position.Y++ }
	refuse := func(m *lu.GuildCreateResponse) { m.Result = lu.GuildCreateResultFailed }
	bottest.WantFaults(t, "lu", lubot.Script, func(lie bottest.Lie) bot.Dialer { return lying(t, lie) }, map[string]bottest.Case{
		"a move to elsewhere": {Lie: bottest.Alter(lift), Cause: bot.WrongPosition, Text: "not on its way"},
		"moves lost":          {Lie: bottest.Lose[*lu.ReplicaSerialization](), Cause: bot.WrongPosition, Text: "who stands at"},
		"zone chat lost":      {Lie: bottest.Lose[*lu.GeneralChatMessage](), Cause: bot.LostChat, Text: "the line"},
		"guild chat lost":     {Lie: bottest.Lose[*lu.PrivateChatMessage](), Cause: bot.LostChat, Text: "the line"},
		"no guild granted":    {Lie: bottest.Alter(refuse), Cause: bot.Refused, Text: "bot1 and friends"},
		"no invitation":       {Lie: bottest.Lose[*lu.GuildInvite](), Cause: bot.NoAnswer, Text: "its guild"},
	})
}

// lying gives each connection a RakNet server of its own, which relays it.
func lying(t *testing.T, lie bottest.Lie) bot.Dialer {
	config := raknet.Config{Password: lu.Password}
	return bottest.DialFunc(func(ctx context.Context, address string) (net.Conn, error) {
		server, err := raknet.Dial(ctx, address, config)
		if err != nil {
			return nil, err
		}
		t.Cleanup(server.Disconnect)
		listener, err := raknet.Listen(ctx, "127.0.0.1:0", config)
		if err != nil {
			return nil, err
		}
		t.Cleanup(func() { _ = listener.Close() })
		go func() {
			if client, err := listener.Accept(t.Context()); err == nil {
				bottest.Relay(
					bottest.End{Messages: lu.NewConn(client, wire.Server), Closer: client},
					bottest.End{Messages: lu.NewConn(server, wire.Client), Closer: server}, lie)
			}
		}()
		return net.Dial("udp4", listener.Addr().String())
	})
}
