namespace Retrowire.Wire;

using System;
using System.Runtime.CompilerServices;
using static System.Buffers.Binary.BinaryPrimitives;

// A Packer and an Unpacker code a short run of flags and whole numbers several times faster than a
// Writer and a Reader: they keep no errors, and are inlined whole, so that they stay in registers.
// That takes most of what the compiler will inline, so the methods that use them are not inlined.

/// <summary>Writes bits into a span that has room for them.</summary>
internal ref struct Packer(Span<byte> destination)
{
    private readonly Span<byte> bytes = destination;
    private int length;
    private uint pending; // the bits of an unfinished byte, in its place
    private int used; // how many those are

    /// <summary>Writes one bit, and returns it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Bit(bool value)
    {
        pending |= (value ? 0x80u : 0) >> used;
        if (++used == 8)
        {
            bytes[length++] = (byte)pending;
            (pending, used) = (0, 0);
        }
        return value;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Bool(bool value) => U8(value ? (byte)1 : (byte)0);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void U8(byte value)
    {
        bytes[length] = (byte)(pending | (uint)value >> used);
        Advance(1, value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void U16BE(ushort value)
    {
        WriteUInt16BigEndian(bytes.Slice(length, 2), (ushort)(pending << 8 | (uint)value >> used));
        Advance(2, value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void U32BE(uint value)
    {
        WriteUInt32BigEndian(bytes.Slice(length, 4), pending << 24 | value >> used);
        Advance(4, value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void U64BE(ulong value)
    {
        WriteUInt64BigEndian(bytes.Slice(length, 8), (ulong)pending << 56 | value >> used);
        Advance(8, (uint)value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void U16LE(ushort value) => U16BE(ReverseEndianness(value));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void U32LE(uint value) => U32BE(ReverseEndianness(value));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void U64LE(ulong value) => U64BE(ReverseEndianness(value));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void F32BE(float value) => U32BE(BitConverter.SingleToUInt32Bits(value));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void F32LE(float value) => U32LE(BitConverter.SingleToUInt32Bits(value));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void F64BE(double value) => U64BE(BitConverter.DoubleToUInt64Bits(value));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void F64LE(double value) => U64LE(BitConverter.DoubleToUInt64Bits(value));

    /// <summary>Fills the last byte with zeros, and returns the number of bytes written.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int Finish()
    {
        if (used != 0)
        {
            bytes[length++] = (byte)pending;
        }
        return length;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void Advance(int size, uint lowBits)
    {
        length += size;
        pending = (byte)(lowBits << (8 - used));
    }
}
