// What the corpus cannot show: values that only a program can make, a stream, and an extern's code.
namespace Checks
{
    using System.Buffers;
    using System.Net;
    using Uo.Wire;

    internal static class Usage
    {
        public static async Task Run()
        {
            WrongValuesAreNamed();
            NewMessagesCanBeWritten();
            ALengthIsCheckedBeforeAllocating();
            AnExternTakesCode();
            VersionsAreParsed();
            await AStreamGoesOnAfterABadMessage();
        }

        public static void Equal<T>(T expected, T actual)
        {
            if (!EqualityComparer<T>.Default.Equals(expected, actual))
            {
                throw new InvalidOperationException($"Got {actual}, want {expected}.");
            }
        }

        public static T Throws<T>(Action action)
            where T : Exception
        {
            try
            {
                action();
            }
            catch (T e)
            {
                return e;
            }
            throw new InvalidOperationException($"No {typeof(T).Name} was thrown.");
        }

        private static void WrongValuesAreNamed()
        {
            static void Refused(Message message, string error)
            {
                var output = new ArrayBufferWriter<byte>();
                Equal(error, Throws<WireException>(() => message.Encode(output)).Message);
                Equal(0, output.WrittenCount);
            }

            Refused(
                new Uo.AccountLogin { Password = new('x', 31) },
                "password at offset 31: it has 31, where the limit is 30");
            Refused(
                new Uo.AccountLogin { Account = "a\0b" },
                "account at offset 1: it holds a NUL, which would end it early");
            Refused(
                new Uo.AccountLogin { Account = "Ж" },
                "account at offset 1: the text has a character that Latin-1 lacks");
            Refused(
                new Uo.AccountLoginAck { Shards = [new(), new() { Address = IPAddress.IPv6Loopback }] },
                "shards[1].address at offset 82: ::1 is not an IPv4 address");
            Refused(
                new Uo.AccountLoginAck { Shards = [.. Enumerable.Repeat(new Uo.Shard(), 2000)] },
                "length at offset 1: a length of 80006 does not fit in 16 bits");
            var tooFew = new Zhelper.SyncPlayers { Players = [new()] };
            Equal(
                "players at offset 2: it has 1, where the layout has 8",
                Throws<Zhelper.Wire.WireException>(() => tooFew.Encode()).Message);
            Equal("context", Throws<ArgumentException>(() => Uo.Protocol.Decode([0x73, 1], default)).ParamName);

            var relay = new Uo.PlayServerAck { Address = IPAddress.Loopback.MapToIPv6(), Port = 2593 };
            Equal("8C7F0000010A2100000000", Convert.ToHexString(relay.Encode()));
            Equal((false, 0), (relay.TryEncode(new byte[10], out int written), written));
            Equal((true, 11), (relay.TryEncode(new byte[20], out written), written));
        }

        // No property starts as null, and no fixed list as empty.
        private static void NewMessagesCanBeWritten()
        {
            var classes = typeof(Usage).Assembly.GetTypes()
                .Where(t => t.BaseType == typeof(Everything.Wire.Message)).ToList();
            Equal(true, classes.Count > 10);
            foreach (Type type in classes)
            {
                var message = (Everything.Wire.Message)Activator.CreateInstance(type)!;
                try
                {
                    message.Encode(new Everything.Wire.Context(Everything.Wire.Side.Client));
                }
                catch (Everything.Wire.WireException e) when (!e.Reason.Contains("where the layout has"))
                {
                    // Zero is no valid value of every field.
                }
            }
            Equal(0xff, new Uo.AccountLogin().NextLoginKey);
            Equal(-1, new Lu.SetCurrency().SourceLot.Value);
        }

        private static void ALengthIsCheckedBeforeAllocating()
        {
            byte[] claim = Convert.FromHexString("a800065dffff");
            Equal("shards[0].index", Throws<WireException>(() => Uo.AccountLoginAck.Decode(claim)).Path);
            long before = GC.GetAllocatedBytesForCurrentThread();
            Equal(false, Uo.Protocol.TryDecode(claim, new Context(Side.Server), out _, out _));
            Equal(true, GC.GetAllocatedBytesForCurrentThread() - before < 4096);
        }

        private static void AnExternTakesCode()
        {
            byte[] bytes = Convert.FromHexString("000404810106");
            Equal(
                "first at offset 3: the end of this extern cannot be known without its code; "
                    + "override Read and Write in a partial class Awkward.Extern",
                Throws<Awkward.Wire.WireException>(() => Awkward.Context.Decode(bytes)).Message);
            var message = Acme.Plugged.Context.Decode(bytes);
            Equal((129u, 6), (message.First.Number, (int)message.After));
            Equal(Convert.ToHexString(bytes), Convert.ToHexString(message.Encode()));
        }

        private static void VersionsAreParsed()
        {
            Equal(new WireVersion(4, 0, 11, 3), WireVersion.Parse(" 4.0.11C\r\n"));
            Equal("7.0.0.0", WireVersion.Parse("7").ToString());
            foreach (string wrong in new[] { "", "0", "7.", "7.0a", "1.2.3.4.5", "7.65536", "-1" })
            {
                Throws<FormatException>(() => WireVersion.Parse(wrong));
            }
        }

        private static async Task AStreamGoesOnAfterABadMessage()
        {
            byte[] bytes = Convert.FromHexString("a800045d" + "8203" + "8c7f");
            var peer = new MessageStream(new MemoryStream(bytes), Side.Client);
            Message? Read() => peer.ReadAsync().AsTask().GetAwaiter().GetResult();
            Equal(ErrorKind.CutShort, Throws<WireException>(() => Read()).Kind);
            Equal(true, await peer.ReadAsync() is Uo.AccountLoginRejected { Reason: Uo.LoginRejection.BadPassword });
            Throws<EndOfStreamException>(() => Read());
            Equal(null, await new MessageStream(new MemoryStream(), Side.Server).ReadAsync());
        }
    }
}

namespace Acme.Plugged
{
    public sealed partial class Extern
    {
        public uint Number { get; set; }

        public override void Read(ref Wire.Reader r, bool bounded) => Number = (uint)r.Leb(32, "");

        public override void Write(ref Wire.Writer w) => w.Leb(Number);
    }
}
