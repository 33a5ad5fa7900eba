namespace Retrowire.Wire;

using System;
using System.Runtime.CompilerServices;
using static System.Buffers.Binary.BinaryPrimitives;

/// <summary>Reads bits, and zeros past the end, so that only <see cref="IsWhole"/> needs a check.</summary>
internal ref struct Unpacker(ReadOnlySpan<byte> source, int offset)
{
    private readonly ReadOnlySpan<byte> bytes = source;
    private int position = offset * 8;

    /// <summary>Whether all that was read was there.</summary>
    public readonly bool IsWhole => (position + 7) >> 3 <= bytes.Length;

    /// <summary>Returns the 64 bits from a place on, the first at the top.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ulong WordAt(ReadOnlySpan<byte> bytes, int bit)
    {
        int at = bit >> 3;
        if (bytes.Length - at <= 8)
        {
            return LastBytes(bytes, at) << (bit & 7);
        }
        return ReadUInt64BigEndian(bytes.Slice(at, 8)) << (bit & 7) | (ulong)bytes[at + 8] << (bit & 7) >> 8;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Bit()
    {
        int at = position >> 3;
        int shift = position++ & 7;
        return (uint)at < (uint)bytes.Length && (bytes[at] << shift & 0x80) != 0;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Bool() => U8() != 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public byte U8() => (byte)(Next(8) >> 56);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ushort U16BE() => (ushort)(Next(16) >> 48);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public uint U32BE() => (uint)(Next(32) >> 32);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ulong U64BE()
    {
        position += 64;
        return WordAt(bytes, position - 64);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ushort U16LE() => ReverseEndianness(U16BE());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public uint U32LE() => ReverseEndianness(U32BE());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ulong U64LE() => ReverseEndianness(U64BE());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public float F32BE() => BitConverter.UInt32BitsToSingle(U32BE());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public float F32LE() => BitConverter.UInt32BitsToSingle(U32LE());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public double F64BE() => BitConverter.UInt64BitsToDouble(U64BE());

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public double F64LE() => BitConverter.UInt64BitsToDouble(U64LE());

    /// <summary>Returns the at most eight bytes from an offset to the end, at the top of a word.</summary>
    private static ulong LastBytes(ReadOnlySpan<byte> bytes, int at)
    {
        if (at < bytes.Length && bytes.Length >= 8)
        {
            return ReadUInt64BigEndian(bytes[^8..]) << (8 * (at + 8 - bytes.Length));
        }
        ulong word = 0;
        for (int i = at; i < bytes.Length; i++)
        {
            word |= (ulong)bytes[i] << (56 - 8 * (i - at));
        }
        return word;
    }

    /// <summary>Returns at most 56 bits, at the top of a word.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ulong Next(int bits)
    {
        int at = position >> 3;
        int shift = position & 7;
        position += bits;
        return (bytes.Length - at >= 8 ? ReadUInt64BigEndian(bytes.Slice(at, 8)) : LastBytes(bytes, at)) << shift;
    }
}
