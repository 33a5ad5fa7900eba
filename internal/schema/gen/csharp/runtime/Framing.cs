namespace Retrowire.Wire;

using System;
using System.IO;

/// <summary>Finds the sizes of messages. A size is 0 if the bytes are too few to tell.</summary>
internal static class Framing
{
    /// <summary>Stands for a size if the id has none.</summary>
    public const int UnknownId = -1;

    /// <summary>Stands for a size if the bytes cannot be the start of a message.</summary>
    public const int WrongMagic = -2;

    /// <summary>The size of the largest message that a connection will wait for.</summary>
    public const int MaxSize = 16 << 20;

    /// <summary>Tells whether the bytes, as far as they go, differ from the magic at an offset.</summary>
    public static bool Contradicts(ReadOnlySpan<byte> bytes, int at, ReadOnlySpan<byte> magic) =>
        at < bytes.Length && bytes[at..].CommonPrefixLength(magic) < Math.Min(bytes.Length - at, magic.Length);

    /// <summary>
    /// Returns the size that a length gives, which holds the bytes after it times scale, plus offset.
    /// </summary>
    public static int ByLength(
        ReadOnlySpan<byte> bytes, int at, int bits,
        bool little = false, bool varint = false, int scale = 1, int offset = 0)
    {
        ReadOnlySpan<byte> field = bytes[Math.Min(at, bytes.Length)..];
        if (varint ? field.Length * 7 < bits && Continues(field) : field.Length * 8 < bits)
        {
            return 0;
        }
        var r = new Reader(field[..Math.Min(field.Length, 10)]);
        ulong value = varint ? r.Leb(bits, "") : little ? r.UIntLE(bits, "") : r.UInt(bits, "");
        int header = at + r.Position / 8;
        int rest = r.Length(value, bits, scale, offset, "");
        return r.Error is null ? header + Math.Min(rest, int.MaxValue - header) : throw Lost(r.Error.Reason);
    }

    /// <summary>Returns a size or <see cref="UnknownId"/>, and throws for anything else.</summary>
    public static int Checked(int size) => size switch
    {
        WrongMagic => throw Lost("these bytes do not begin as a message does"),
        > MaxSize => throw Lost($"a message of {size} bytes, where the limit is {MaxSize}"),
        _ => size,
    };

    public static InvalidDataException Lost(string reason) => new($"The stream cannot be cut into messages: {reason}.");

    private static bool Continues(ReadOnlySpan<byte> varint) => !varint.ContainsAnyInRange((byte)0, (byte)0x7f);
}
