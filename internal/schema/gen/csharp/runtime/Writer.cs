namespace Retrowire.Wire;

using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Net;
using System.Runtime.CompilerServices;

/// <summary>
/// Writes a message as a <see cref="Reader"/> reads it, and keeps its first error. The writes that
/// can fail take the field's name for that error.
/// </summary>
/// <remarks>
/// Lengths are filled in afterwards, so the message must lie in one piece. If it outgrows the span
/// that it was begun in, it moves to an array of the shared pool.
/// </remarks>
public ref partial struct Writer
{
    private readonly Span<byte> given;
    private Span<byte> buffer;
    private byte[]? rented;
    private int length; // in bytes
    private int free; // unused low bits of the last byte
    private int nesting;
    private bool sealedOff; // by a nested message that runs to the end of its frame
    private Trail trail;

    internal Writer(Span<byte> destination, scoped in Context context)
    {
        buffer = given = destination;
        Context = context;
    }

    public Context Context { get; }

    /// <summary>The number of bits written.</summary>
    public readonly int Position => checked(length * 8) - free;

    /// <summary>Records an error at the cursor, unless there is one already.</summary>
    public void Fail(ErrorKind kind, string field, string reason) => trail.Fail(kind, field, Position, reason);

    /// <summary>Writes 1 to 64 bits, the most significant first.</summary>
    public void UInt(ulong value, int bits, string field) => Put(Fit(value, bits, field), bits);

    /// <summary>Writes a little-endian number, whose bits are a multiple of 8.</summary>
    public void UIntLE(ulong value, int bits, string field) => Put(Reverse(Fit(value, bits, field), bits), bits);

    public void Int(long value, int bits, string field) => Put(FitSigned(value, bits, field), bits);

    public void IntLE(long value, int bits, string field) => Put(Reverse(FitSigned(value, bits, field), bits), bits);

    /// <summary>Writes one bit, and returns it.</summary>
    public bool Bit(bool value)
    {
        Put(value ? 1u : 0, 1);
        return value;
    }

    public void Bool(bool value) => U8(value ? (byte)1 : (byte)0);

    public void U8(byte value)
    {
        Extend(1)[0] = value;
        Settle(1);
    }

    public void U16BE(ushort value)
    {
        BinaryPrimitives.WriteUInt16BigEndian(Extend(2), value);
        Settle(2);
    }

    public void U32BE(uint value)
    {
        BinaryPrimitives.WriteUInt32BigEndian(Extend(4), value);
        Settle(4);
    }

    public void U64BE(ulong value)
    {
        BinaryPrimitives.WriteUInt64BigEndian(Extend(8), value);
        Settle(8);
    }

    public void U16LE(ushort value) => U16BE(BinaryPrimitives.ReverseEndianness(value));

    public void U32LE(uint value) => U32BE(BinaryPrimitives.ReverseEndianness(value));

    public void U64LE(ulong value) => U64BE(BinaryPrimitives.ReverseEndianness(value));

    public void F32BE(float value) => U32BE(BitConverter.SingleToUInt32Bits(value));

    public void F32LE(float value) => U32LE(BitConverter.SingleToUInt32Bits(value));

    public void F64BE(double value) => U64BE(BitConverter.DoubleToUInt64Bits(value));

    public void F64LE(double value) => U64LE(BitConverter.DoubleToUInt64Bits(value));

    /// <summary>Writes an address in network order.</summary>
    public void IPv4BE(IPAddress address, string field) => U32BE(Number(address, field));

    /// <summary>Writes an address with its bytes reversed.</summary>
    public void IPv4LE(IPAddress address, string field) => U32LE(Number(address, field));

    /// <summary>Writes an unsigned LEB128 number, in as few bytes as it can.</summary>
    public void Leb(ulong value)
    {
        for (; value >= 0x80; value >>= 7)
        {
            U8((byte)(value | 0x80));
        }
        U8((byte)value);
    }

    /// <summary>Writes what <see cref="Reader.Compact"/> reads, in as few bits as it can.</summary>
    public void Compact(ulong value, int bits)
    {
        for (; bits > 8 && value >> (bits - 8) == 0; bits -= 8)
        {
            Bit(true);
        }
        Bit(value < 16);
        Put(Reverse(value, bits), value < 16 ? 4 : bits);
    }

    /// <summary>Writes so many zero bits.</summary>
    public void Pad(int bits)
    {
        Extend(bits / 8).Clear();
        Put(0, bits % 8);
    }

    /// <summary>Fills the current byte with zeros.</summary>
    public void Align() => free = 0;

    /// <summary>Begins a field that has fields of its own, or an item of a list.</summary>
    public void Enter() => trail.Enter();

    /// <summary>Ends what <see cref="Enter"/> began, and names it for errors.</summary>
    public void Exit(string field, int index = -1) => trail.Exit(field, index);

    internal void NoLayout<T>(T value, string field) => Fail(ErrorKind.Malformed, field, Trail.NoLayout(value));

    /// <summary>Returns the value, and fails if it needs more than so many bits.</summary>
    internal ulong Fit(ulong value, int bits, string field)
    {
        if (value > ulong.MaxValue >> (64 - bits))
        {
            Overflow(value, bits, field);
        }
        return value;
    }

    /// <summary>Throws the first error, or else hands the message to the output that gave the span.</summary>
    internal readonly void Finish(IBufferWriter<byte> output)
    {
        if (trail.Error is null && rented is null)
        {
            output.Advance(length);
        }
        else if (trail.Error is null)
        {
            output.Write(buffer[..length]);
        }
        Release();
    }

    /// <summary>Throws the first error, or else tells whether the message is in the span that was given.</summary>
    internal readonly bool Finish(out int written)
    {
        // A compressed field may have needed more room than it takes in the end.
        bool fits = rented is null || buffer[..length].TryCopyTo(given);
        written = fits ? length : 0;
        Release();
        return fits;
    }

    private static ulong Reverse(ulong value, int bits) => BinaryPrimitives.ReverseEndianness(value) >> (64 - bits);

    private readonly void Release()
    {
        if (rented is not null)
        {
            ArrayPool<byte>.Shared.Return(rented);
        }
        if (trail.Error is not null)
        {
            throw trail.Error;
        }
    }

    private ulong FitSigned(long value, int bits, string field)
    {
        if (value << (64 - bits) >> (64 - bits) != value)
        {
            Overflow(value, bits, field);
        }
        return (ulong)value;
    }

    private void Overflow<T>(T value, int bits, string field) =>
        Fail(ErrorKind.TooLong, field, $"{value} does not fit in {bits} bits");

    private uint Number(IPAddress address, string field)
    {
        // A dual-mode socket reports an IPv4 peer as a mapped address, which ends in the same four bytes.
        Span<byte> bytes = stackalloc byte[16];
        if (address.TryWriteBytes(bytes, out int size) && (size == 4 || address.IsIPv4MappedToIPv6))
        {
            return BinaryPrimitives.ReadUInt32BigEndian(bytes[(size - 4)..]);
        }
        Fail(ErrorKind.Malformed, field, $"{address} is not an IPv4 address");
        return 0;
    }

    /// <summary>Writes the low bits of a value, the most significant first.</summary>
    private void Put(ulong value, int bits)
    {
        while (bits > 0)
        {
            if (free == 0)
            {
                Extend(1)[0] = 0;
                free = 8;
            }
            int step = Math.Min(bits, free);
            (bits, free) = (bits - step, free - step);
            buffer[length - 1] |= (byte)(((int)(value >> bits) & ((1 << step) - 1)) << free);
        }
    }

    /// <summary>Adds whole bytes, which the caller fills and then settles.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Span<byte> Extend(int bytes)
    {
        if (bytes > buffer.Length - length)
        {
            Grow(bytes);
        }
        length += bytes;
        return buffer.Slice(length - bytes, bytes);
    }

    private void Grow(int bytes)
    {
        byte[] larger = ArrayPool<byte>.Shared.Rent(checked(Math.Max(length * 2, 256) + bytes));
        buffer[..length].CopyTo(larger);
        if (rented is not null)
        {
            ArrayPool<byte>.Shared.Return(rented);
        }
        buffer = rented = larger;
    }

    /// <summary>Slides the bytes that were added last up into the free bits before them.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private readonly void Settle(int bytes)
    {
        if (free != 0)
        {
            Slide(buffer[(length - bytes - 1)..length], free);
        }

        static void Slide(Span<byte> run, int bits)
        {
            for (int i = 1; i < run.Length; i++)
            {
                run[i - 1] |= (byte)(run[i] >> (8 - bits));
                run[i] <<= bits;
            }
        }
    }
}
