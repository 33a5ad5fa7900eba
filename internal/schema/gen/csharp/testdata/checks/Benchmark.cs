namespace Checks;

using System.Buffers;
using System.Diagnostics;
using System.Runtime.CompilerServices;

/// <summary>Sets generated code beside the baselines, on the packets of the Go benchmark.</summary>
internal static class Benchmark
{
    private static readonly Uo.MovementRejection Rejection = new()
    {
        Sequence = 5, X = 1496, Y = 1628, Direction = Uo.Direction.East, Z = -5,
    };

    private static readonly Zhelper.SyncPlayers Players = new()
    {
        Players = new[] { "Link", "Zelda", "Impa", "Old Man", "Moblin", "Sixteen letters!", "Zoë", "Fairy" }
            .Select((name, i) => new Zhelper.Player { Color = (uint)(0x102030 * i), Name = name }).ToArray(),
    };

    private static readonly Lu.SetCurrency Sale = new()
    {
        Subject = (1UL << 60) + 7, Currency = 14616,
        SourceLot = 8212, SourceObject = 0x0102030405060708, SourceType = Lu.LootSource.Vendor,
    };

    private static readonly ArrayBufferWriter<byte> Output = new(256);

    // A baseline that did less than generated code would make the comparison empty.
    public static void CheckBaselines()
    {
        Check(Rejection.Encode(), b => HandRejection.Decode(b).Encode(Output));
        Check(Players.Encode(), b => HandPlayers.Decode(b).Encode(Output));
        Check(Sale.Encode(), b => HandCurrency.Decode(b).Encode(Output));

        static void Check(byte[] packet, Action<byte[]> copy)
        {
            Output.ResetWrittenCount();
            copy(packet);
            Usage.Equal(Convert.ToHexString(packet), Convert.ToHexString(Output.WrittenSpan));
            Usage.Throws<Exception>(() => copy(packet[..^1]));
        }
    }

    public static void Run()
    {
        (byte[] uo, byte[] zhelper, byte[] lu) = (Rejection.Encode(), Players.Encode(), Sale.Encode());
        var (rejection, players, sale) =
            (HandRejection.Decode(uo), HandPlayers.Decode(zhelper), HandCurrency.Decode(lu));
        var (ourRejection, ourPlayers, ourSale) = (Rejection, Players, Sale);
        Race("uo-0x21/op=encode",
            n => { while (n-- > 0) rejection.Encode(Empty()); },
            n => { while (n-- > 0) ourRejection.Encode(Empty()); });
        Race("uo-0x21/op=decode",
            n => { while (n-- > 0) Keep(HandRejection.Decode(uo)); },
            n => { while (n-- > 0) Keep(Uo.MovementRejection.Decode(uo)); });
        Race("zhelper-4/op=encode",
            n => { while (n-- > 0) players.Encode(Empty()); },
            n => { while (n-- > 0) ourPlayers.Encode(Empty()); });
        Race("zhelper-4/op=decode",
            n => { while (n-- > 0) Keep(HandPlayers.Decode(zhelper)); },
            n => { while (n-- > 0) Keep(Zhelper.SyncPlayers.Decode(zhelper)); });
        Race("lu-SetCurrency/op=encode",
            n => { while (n-- > 0) sale.Encode(Empty()); },
            n => { while (n-- > 0) ourSale.Encode(Empty()); });
        Race("lu-SetCurrency/op=decode",
            n => { while (n-- > 0) Keep(HandCurrency.Decode(lu)); },
            n => { while (n-- > 0) Keep(Lu.SetCurrency.Decode(lu)); });
    }

    // The two take short turns, so that whatever else the machine does falls on both. The early turns
    // are for the compiler to optimize them, and the median of the last ones counts.
    private static void Race(string name, Action<int> hand, Action<int> generated)
    {
        const int Calls = 2000, Counted = 500;
        List<(double Time, long Bytes)>[] turns = [[], []];
        for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < 1.5 || turns[0].Count < 3 * Counted;)
        {
            for (int i = 0; i < 2; i++)
            {
                (long bytes, long start) = (GC.GetAllocatedBytesForCurrentThread(), Stopwatch.GetTimestamp());
                (i == 0 ? hand : generated)(Calls);
                double time = (Stopwatch.GetTimestamp() - start) * 1e9 / Stopwatch.Frequency;
                bytes = GC.GetAllocatedBytesForCurrentThread() - bytes;
                turns[i].Add((time / Calls, bytes / Calls));
            }
        }
        for (int i = 0; i < 2; i++)
        {
            (double time, long bytes) = turns[i].TakeLast(Counted).Order().ElementAt(Counted / 2);
            string by = i == 0 ? "hand" : "generated";
            Console.WriteLine(FormattableString.Invariant($"packet={name}/by={by} {time} {bytes}"));
        }
    }

    private static ArrayBufferWriter<byte> Empty()
    {
        Output.ResetWrittenCount();
        return Output;
    }

    // What is passed here must really be made, and on the heap.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Keep(object message) => GC.KeepAlive(message);
}
