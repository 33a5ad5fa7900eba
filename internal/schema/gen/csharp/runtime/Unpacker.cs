namespace Retrowire.Wire;

using System;
using System.Runtime.CompilerServices;
using static System.Buffers.Binary.BinaryPrimitives;

/// <summary>Reads bits, and zeros past the end, so that only <see cref="IsWhole"/> needs a check.</summary>
internal ref struct Unpacker(ReadOnlySpan<byte> source, int offset)
{
    private readonly ReadOnlySpan<byte> bytes = source;
    private int at = offset;
    private int used; // bits of the byte there; kept apart, they are mostly a constant to the compiler

    /// <summary>Whether all that was read was there.</summary>
    public readonly bool IsWhole => at + ((used + 7) >> 3) <= bytes.Length;

    private readonly uint Current
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        get => (uint)at < (uint)bytes.Length ? bytes[at] : 0u;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Bit()
    {
        bool value = (Current << used & 0x80) != 0;
        at += (used + 1) >> 3;
        used = (used + 1) & 7;
        return value;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public bool Bool() => U8() != 0;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public byte U8()
    {
        uint start = Current;
        return (byte)Advance(1, start);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ushort U16BE()
    {
        uint start = Has(2) ? ReadUInt16BigEndian(bytes.Slice(at, 2)) : 0u;
        return (ushort)Advance(2, start);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public uint U32BE()
    {
        uint start = Has(4) ? ReadUInt32BigEndian(bytes.Slice(at, 4)) : 0;
        return (uint)Advance(4, start);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ulong U64BE()
    {
        ulong start = Has(8) ? ReadUInt64BigEndian(bytes.Slice(at, 8)) : 0;
        return Advance(8, start);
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

    // This is the test that Slice makes, so that the compiler needs only one of the two.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private readonly bool Has(int size) => (ulong)(uint)at + (uint)size <= (uint)bytes.Length;

    /// <summary>Passes over the bytes in which a number starts, and completes it from the next one.</summary>
    /// <remarks>Pass a variable: a condition among the arguments would keep this struct out of registers.</remarks>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private ulong Advance(int size, ulong start)
    {
        at += size;
        return start << used | Current >> (8 - used);
    }
}
