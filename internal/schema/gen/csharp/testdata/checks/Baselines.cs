// These are the codecs that a careful programmer would write by hand for one packet each, with types
// of their own. They make the same checks as generated code.
namespace Checks;

using System.Buffers;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;
using static System.Buffers.Binary.BinaryPrimitives;

internal sealed class HandRejection
{
    public byte Sequence, Direction;
    public ushort X, Y;
    public sbyte Z;

    public static HandRejection Decode(ReadOnlySpan<byte> b)
    {
        if (b.Length < 8 || b[0] != 0x21)
        {
            throw new InvalidDataException();
        }
        return new HandRejection
        {
            Sequence = b[1], X = ReadUInt16BigEndian(b[2..]), Y = ReadUInt16BigEndian(b[4..]),
            Direction = b[6], Z = (sbyte)b[7],
        };
    }

    public void Encode(IBufferWriter<byte> output)
    {
        Span<byte> b = output.GetSpan(8)[..8];
        b[0] = 0x21;
        b[1] = Sequence;
        WriteUInt16BigEndian(b[2..], X);
        WriteUInt16BigEndian(b[4..], Y);
        b[6] = Direction;
        b[7] = (byte)Z;
        output.Advance(8);
    }
}

internal sealed class HandPlayers
{
    public readonly (uint Color, string Name)[] Players = new (uint, string)[8];
    public sbyte Sender;

    public static HandPlayers Decode(ReadOnlySpan<byte> b)
    {
        if (b.Length < 178 || b[0] != 4)
        {
            throw new InvalidDataException();
        }
        var m = new HandPlayers { Sender = (sbyte)b[1] };
        for (int i = 0; i < 8; i++)
        {
            ReadOnlySpan<byte> slot = b.Slice(2 + 22 * i, 22);
            ReadOnlySpan<byte> name = slot[5..];
            int end = name.IndexOf((byte)0);
            m.Players[i] = (ReadUInt32LittleEndian(slot), Encoding.UTF8.GetString(end < 0 ? name : name[..end]));
        }
        return m;
    }

    public void Encode(IBufferWriter<byte> output)
    {
        Span<byte> b = output.GetSpan(178)[..178];
        b.Clear();
        b[0] = 4;
        b[1] = (byte)Sender;
        for (int i = 0; i < 8; i++)
        {
            Span<byte> slot = b.Slice(2 + 22 * i, 22);
            (uint color, string name) = Players[i];
            if (name.Contains('\0') || !Encoding.UTF8.TryGetBytes(name, slot.Slice(5, 16), out int length))
            {
                throw new InvalidDataException();
            }
            WriteUInt32LittleEndian(slot, color);
            slot[4] = (byte)length;
        }
        output.Advance(178);
    }
}

internal sealed class HandCurrency
{
    // 53 05 00 0c 00 00 00 and a byte of padding, as a little-endian word.
    private const ulong Header = 0x0c000553;

    public ulong Subject, SourceObject, SourceTradeId;
    public long Currency;
    public uint LootType, SourceType;
    public int SourceLot = -1;
    public Vector3 Position;

    public static HandCurrency Decode(ReadOnlySpan<byte> b)
    {
        if (b.Length < 26 || ReadUInt64LittleEndian(b) << 8 != Header << 8 || ReadUInt16LittleEndian(b[16..]) != 133)
        {
            throw new InvalidDataException();
        }
        var bits = new BitSource(b[26..]);
        return new HandCurrency
        {
            Subject = ReadUInt64LittleEndian(b[8..]),
            Currency = ReadInt64LittleEndian(b[18..]),
            LootType = bits.Flag() ? bits.U32() : 0,
            Position = new Vector3(bits.F32(), bits.F32(), bits.F32()),
            SourceLot = bits.Flag() ? (int)bits.U32() : -1,
            SourceObject = bits.Flag() ? bits.U64() : 0,
            SourceTradeId = bits.Flag() ? bits.U64() : 0,
            SourceType = bits.Flag() ? bits.U32() : 0,
        };
    }

    [MethodImpl(MethodImplOptions.NoInlining)] // as in generated code, and for the same reason
    public void Encode(IBufferWriter<byte> output)
    {
        Span<byte> b = output.GetSpan(80);
        WriteUInt64LittleEndian(b, Header);
        WriteUInt64LittleEndian(b[8..], Subject);
        WriteUInt16LittleEndian(b[16..], 133);
        WriteInt64LittleEndian(b[18..], Currency);
        var bits = new BitSink(b[26..]);
        if (bits.Flag(LootType != 0))
        {
            bits.U32(LootType);
        }
        bits.U32(BitConverter.SingleToUInt32Bits(Position.X));
        bits.U32(BitConverter.SingleToUInt32Bits(Position.Y));
        bits.U32(BitConverter.SingleToUInt32Bits(Position.Z));
        if (bits.Flag(SourceLot != -1))
        {
            bits.U32((uint)SourceLot);
        }
        if (bits.Flag(SourceObject != 0))
        {
            bits.U64(SourceObject);
        }
        if (bits.Flag(SourceTradeId != 0))
        {
            bits.U64(SourceTradeId);
        }
        if (bits.Flag(SourceType != 0))
        {
            bits.U32(SourceType);
        }
        output.Advance(26 + bits.Finish());
    }

    // The packet has too few flags to fill a byte, so one byte is always pending.
    private ref struct BitSink(Span<byte> bytes)
    {
        private readonly Span<byte> b = bytes;
        private int at, used;
        private ulong pending; // at the top

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Flag(bool set)
        {
            pending |= (set ? 1UL << 63 : 0) >> used++;
            return set;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void U32(uint v)
        {
            ulong word = pending | ReverseEndianness((ulong)v) >> used;
            WriteUInt32BigEndian(b.Slice(at, 4), (uint)(word >> 32));
            (at, pending) = (at + 4, word << 32);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void U64(ulong v)
        {
            v = ReverseEndianness(v);
            WriteUInt64BigEndian(b.Slice(at, 8), pending | v >> used);
            (at, pending) = (at + 8, v << (64 - used));
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public readonly int Finish()
        {
            b[at] = (byte)(pending >> 56);
            return at + 1;
        }
    }

    // Every number follows a flag, so it always lies across one more byte than it has. The span checks the bounds.
    private ref struct BitSource(ReadOnlySpan<byte> bytes)
    {
        private readonly ReadOnlySpan<byte> b = bytes;
        private int at, used;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Flag() => (b[at] << used++ & 0x80) != 0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public uint U32()
        {
            uint v = ReadUInt32BigEndian(b.Slice(at, 4)) << used | (uint)b[at + 4] >> (8 - used);
            at += 4;
            return ReverseEndianness(v);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ulong U64()
        {
            ulong v = ReadUInt64BigEndian(b.Slice(at, 8)) << used | (ulong)b[at + 8] >> (8 - used);
            at += 8;
            return ReverseEndianness(v);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public float F32() => BitConverter.UInt32BitsToSingle(U32());
    }
}
