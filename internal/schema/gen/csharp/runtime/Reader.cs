namespace Retrowire.Wire;

using System;
using System.Buffers.Binary;
using System.Net;
using System.Numerics;
using System.Runtime.CompilerServices;

/// <summary>
/// Reads a message through one cursor, from the top bit of each byte down. A number may start at
/// any bit. The reader keeps its first error, after which every read gives zero; each read takes
/// the field's name for that error.
/// </summary>
public ref partial struct Reader
{
    private ReadOnlySpan<byte> buffer;
    private int position; // in bits
    private int end; // of the innermost frame, in bits
    private bool scouting;
    private int nesting;
    private Trail trail;

    public Reader(ReadOnlySpan<byte> bytes, scoped in Context context = default)
    {
        buffer = bytes;
        end = checked(bytes.Length * 8);
        Context = context;
    }

    public Context Context { get; }

    /// <summary>The first error, if there has been one.</summary>
    public readonly WireException? Error => trail.Error;

    /// <summary>The number of bits read.</summary>
    public readonly int Position => position;

    /// <summary>The number of bits left in the innermost frame.</summary>
    public readonly int Left => end - position;

    /// <summary>Whether a whole byte is left. Fewer bits only fill the last byte.</summary>
    public readonly bool More => Left >= 8;

    /// <summary>Records an error at the cursor, unless there is one already.</summary>
    public void Fail(ErrorKind kind, string field, string reason) => FailAt(position, kind, field, reason);

    /// <summary>Reads 1 to 64 bits, the most significant first.</summary>
    public ulong UInt(int bits, string field)
    {
        if (Left < bits)
        {
            FailShort(bits, field);
            return 0;
        }
        ulong word = ShiftedBytes.WordAt(buffer, position);
        position += bits;
        return word >> (64 - bits);
    }

    /// <summary>Reads a little-endian number, whose bits are a multiple of 8.</summary>
    public ulong UIntLE(int bits, string field) => BinaryPrimitives.ReverseEndianness(UInt(bits, field)) >> (64 - bits);

    public long Int(int bits, string field) => (long)(UInt(bits, field) << (64 - bits)) >> (64 - bits);

    public long IntLE(int bits, string field) =>
        (long)BinaryPrimitives.ReverseEndianness(UInt(bits, field)) >> (64 - bits);

    public bool Bit(string field) => UInt(1, field) != 0;

    public bool Bool(string field) => UInt(8, field) != 0;

    public byte U8(string field) => (byte)UInt(8, field);

    public ushort U16BE(string field) => (ushort)UInt(16, field);

    public ushort U16LE(string field) => (ushort)UIntLE(16, field);

    public uint U32BE(string field) => (uint)UInt(32, field);

    public uint U32LE(string field) => (uint)UIntLE(32, field);

    public ulong U64BE(string field) => UInt(64, field);

    public ulong U64LE(string field) => UIntLE(64, field);

    public float F32BE(string field) => BitConverter.UInt32BitsToSingle(U32BE(field));

    public float F32LE(string field) => BitConverter.UInt32BitsToSingle(U32LE(field));

    public double F64BE(string field) => BitConverter.UInt64BitsToDouble(U64BE(field));

    public double F64LE(string field) => BitConverter.UInt64BitsToDouble(U64LE(field));

    /// <summary>Reads an address in network order.</summary>
    public IPAddress IPv4BE(string field) => Address(U32BE(field));

    /// <summary>Reads an address whose bytes are reversed.</summary>
    public IPAddress IPv4LE(string field) => Address(U32LE(field));

    /// <summary>Reads an unsigned LEB128 number that must fit in so many bits.</summary>
    public ulong Leb(int bits, string field)
    {
        int start = position;
        ulong value = 0;
        for (int shift = 0; shift < bits; shift += 7)
        {
            uint part = U8(field);
            if (32 - BitOperations.LeadingZeroCount(part & 0x7f) + shift > bits)
            {
                break;
            }
            value |= (ulong)(part & 0x7f) << shift;
            if (part < 0x80)
            {
                return value;
            }
        }
        FailAt(start, ErrorKind.TooLong, field, $"the number does not fit in {bits} bits");
        return 0;
    }

    /// <summary>
    /// Reads a number with a 1 bit for each leading zero byte, then a 0 bit and the other bytes,
    /// little-endian. If only the lowest byte is left, a 1 bit stands for its top four bits.
    /// </summary>
    public ulong Compact(int bits, string field)
    {
        for (; bits > 8; bits -= 8)
        {
            if (!Bit(field))
            {
                return UIntLE(bits, field);
            }
        }
        return UInt(Bit(field) ? 4 : 8, field);
    }

    /// <summary>Passes over so many bits.</summary>
    public void Skip(int bits)
    {
        if (Has(bits, 1, "padding"))
        {
            position += bits;
        }
    }

    /// <summary>Passes over so many bytes, or over as many as are left.</summary>
    public void SkipUpTo(int bytes) => position += Math.Min(bytes, Left / 8) * 8;

    /// <summary>Passes over the rest of the current byte.</summary>
    public void Align() => position = Math.Min((position + 7) & ~7, end);

    /// <summary>Begins a field that has fields of its own, or an item of a list.</summary>
    public void Enter() => trail.Enter();

    /// <summary>Ends what <see cref="Enter"/> began, and names it for errors.</summary>
    public void Exit(string field, int index = -1) => trail.Exit(field, index);

    internal T ReadExtern<T>(T value, bool bounded)
        where T : Extern
    {
        value.Read(ref this, bounded);
        return value;
    }

    internal void NoLayout<T>(T value, string field) => Fail(ErrorKind.Malformed, field, Trail.NoLayout(value));

    internal readonly void Remember(string table, ushort key, long value)
    {
        if (Error is null)
        {
            Context.Session?.Remember(table, key, value);
        }
    }

    internal readonly long Recall(string table, ushort key, long fallback) =>
        Context.Session?.Recall(table, key) ?? fallback;

    private static IPAddress Address(uint value)
    {
        Span<byte> bytes = stackalloc byte[4];
        BinaryPrimitives.WriteUInt32BigEndian(bytes, value);
        return new IPAddress(bytes);
    }

    private ulong Ordered(int bits, bool little, string field) => little ? UIntLE(bits, field) : UInt(bits, field);

    /// <summary>Tells whether so many units of so many bits are left, and fails if not.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool Has(int count, int bits, string field)
    {
        if (Error is null && (long)(uint)count * bits <= Left)
        {
            return true;
        }
        FailShort((long)count * bits, field);
        return false;
    }

    private void FailShort(long bits, string field)
    {
        if (Error is null)
        {
            (long needs, int has, string unit) =
                (bits | (long)Left) % 8 == 0 ? (bits / 8, Left / 8, "byte") : (bits, Left, "bit");
            Fail(ErrorKind.CutShort, field, $"cut short: needs {needs} {unit}{(needs == 1 ? "" : "s")}, has {has}");
        }
    }

    private void FailAt(int bit, ErrorKind kind, string field, string reason)
    {
        trail.Fail(kind, field, bit, reason);
        position = end;
    }
}
