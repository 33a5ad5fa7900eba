namespace Retrowire.Wire;

using System;
using System.Runtime.CompilerServices;
using static System.Buffers.Binary.BinaryPrimitives;

/// <summary>A view of bytes that may start at any bit.</summary>
internal readonly ref struct ShiftedBytes
{
    private static readonly uint[] CrcTable = MakeCrcTable();

    private readonly ReadOnlySpan<byte> bytes;
    private readonly int shift;

    /// <summary>Views the whole bytes between two places, which are counted in bits.</summary>
    public ShiftedBytes(ReadOnlySpan<byte> buffer, int start, int end)
    {
        bytes = buffer[(start / 8)..];
        shift = start % 8;
        Length = (end - start) / 8;
    }

    public int Length { get; }

    private byte this[int i] => shift == 0 ? bytes[i] : (byte)(bytes[i] << shift | bytes[i + 1] >> (8 - shift));

    /// <summary>Returns the 64 bits from a place on, the first at the top, with zeros past the end.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ulong WordAt(ReadOnlySpan<byte> buffer, int bit)
    {
        int at = bit >> 3;
        if (buffer.Length - at <= 8)
        {
            return LastBytes(buffer, at) << (bit & 7);
        }
        return ReadUInt64BigEndian(buffer.Slice(at, 8)) << (bit & 7) | (ulong)buffer[at + 8] << (bit & 7) >> 8;
    }

    public bool Has(scoped ReadOnlySpan<byte> literal, int at = 0)
    {
        if (literal.Length > Length - at)
        {
            return false;
        }
        for (int i = 0; i < literal.Length; i++)
        {
            if (this[at + i] != literal[i])
            {
                return false;
            }
        }
        return true;
    }

    /// <summary>Returns the index of the first unit that equals this one, or -1.</summary>
    public int IndexOf(scoped ReadOnlySpan<byte> unit)
    {
        if (shift == 0 && unit.Length == 1)
        {
            return bytes[..Length].IndexOf(unit[0]);
        }
        for (int at = 0; at < Length; at += unit.Length)
        {
            if (Has(unit, at))
            {
                return at / unit.Length;
            }
        }
        return -1;
    }

    /// <summary>Returns the bytes, which takes a copy unless they are aligned.</summary>
    public ReadOnlySpan<byte> ToSpan() => shift == 0 ? bytes[..Length] : ToArray();

    public byte[] ToArray()
    {
        if (shift == 0)
        {
            return bytes[..Length].ToArray();
        }
        var copy = new byte[Length];
        for (int i = 0; i < copy.Length; i++)
        {
            copy[i] = this[i];
        }
        return copy;
    }

    /// <summary>Returns the low bits of the CRC-32 that zlib has. .NET's own is in a separate package.</summary>
    public ulong Crc32(int bits)
    {
        uint crc = uint.MaxValue;
        for (int i = 0; i < Length; i++)
        {
            crc = CrcTable[(byte)crc ^ this[i]] ^ crc >> 8;
        }
        return ~crc & uint.MaxValue >> (32 - bits);
    }

    /// <summary>Returns the at most eight bytes from an offset to the end, at the top of a word.</summary>
    private static ulong LastBytes(ReadOnlySpan<byte> buffer, int at)
    {
        if (at < buffer.Length && buffer.Length >= 8)
        {
            return ReadUInt64BigEndian(buffer[^8..]) << (8 * (at + 8 - buffer.Length));
        }
        ulong word = 0;
        for (int i = at; i < buffer.Length; i++)
        {
            word |= (ulong)buffer[i] << (56 - 8 * (i - at));
        }
        return word;
    }

    private static uint[] MakeCrcTable()
    {
        var table = new uint[256];
        for (uint i = 0; i < table.Length; i++)
        {
            table[i] = i;
            for (int round = 0; round < 8; round++)
            {
                table[i] = table[i] >> 1 ^ (table[i] & 1) * 0xedb88320;
            }
        }
        return table;
    }
}
