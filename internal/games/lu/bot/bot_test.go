package bot_test

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/bot/bottest"
	lubot "github.com/retrowire/retrowire/internal/games/lu/bot"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

func TestBotsFoundGuildsAndKeepThem(t *testing.T) {
	t.Parallel()
	options := bottest.Serve(t, "lu")
	options.GroupSize = 3
	for _, options.Count = range []int{4, 6} { // The second run fills up the second guild.
		report := bottest.WantClean(t, lubot.Script, options, "move_seen", "chat_echo", "chat_heard", "guild_chat_echo")
		said, heard := report.Latencies["guild_chat_echo"].Count, report.Latencies["guild_chat_heard"].Count
		if options.Count == 6 && heard != 2*said {
			t.Errorf("in guilds of three, %d lines were heard %d times", said, heard)
		}
	}
}

func TestAdventurersSmashAndStillCheckEachOther(t *testing.T) {
	t.Parallel()
	files := miniature.Arena().Loose(t)
	options := bottest.Serve(t, "lu", "--lu-files", files)
	options.Adventure, options.Files, options.Duration = true, files, 5*time.Second
	bottest.WantClean(t, lubot.Script, options, "smash", "move_seen", "chat_heard")

	options.Files = t.TempDir()
	bottest.WantFault(t, lubot.Script, options, bot.FailedLogin, options.Files)
}

func TestFaults(t *testing.T) {
	t.Parallel()
	lift := func(m *lu.ReplicaSerialization) { m.Player.Physics.Motion.Value.Frame.Position.Y++ }
	refuse := func(m *lu.GuildCreateResponse) { m.Result = lu.GuildCreateResultFailed }
	dialer := func(tamper bottest.Tamper) bot.Dialer { return tampering(t, tamper) }
	bottest.WantFaults(t, "lu", lubot.Script, dialer, map[string]bottest.Case{
		"a move to elsewhere": {Tamper: bottest.Alter(lift), Cause: bot.WrongPosition, Text: "not on its way"},
		"moves lost":          {Tamper: bottest.Drop[*lu.ReplicaSerialization](), Cause: bot.WrongPosition, Text: "who stands at"},
		"zone chat lost":      {Tamper: bottest.Drop[*lu.GeneralChatMessage](), Cause: bot.LostChat, Text: "the line"},
		"guild chat lost":     {Tamper: bottest.Drop[*lu.PrivateChatMessage](), Cause: bot.LostChat, Text: "the line"},
		"no guild granted":    {Tamper: bottest.Alter(refuse), Cause: bot.Refused, Text: "bot1 and friends"},
		"no invitation":       {Tamper: bottest.Drop[*lu.GuildInvite](), Cause: bot.NoAnswer, Text: "its guild"},
	})
}

// tampering gives each connection a RakNet server of its own, which relays it.
func tampering(t *testing.T, tamper bottest.Tamper) bot.Dialer {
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
					bottest.End{Messages: lu.NewConn(server, wire.Client), Closer: server}, tamper)
			}
		}()
		return net.Dial("udp4", listener.Addr().String())
	})
}
