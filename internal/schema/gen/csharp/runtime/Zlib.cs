namespace Retrowire.Wire;

using System;
using System.IO;
using System.IO.Compression;

internal static class Zlib
{
    public static ReadOnlySpan<byte> Deflate(ReadOnlySpan<byte> plain)
    {
        if (plain.IsEmpty)
        {
            // A ZLibStream that is given nothing writes nothing, which is no zlib stream.
            return [0x78, 0x9c, 0x03, 0x00, 0x00, 0x00, 0x00, 0x01];
        }
        var packed = new MemoryStream();
        using (var stream = new ZLibStream(packed, CompressionLevel.Optimal, leaveOpen: true))
        {
            stream.Write(plain);
        }
        return packed.GetBuffer().AsSpan(0, (int)packed.Length);
    }

    /// <summary>Inflates up to one byte more than the limit, and tells whether the stream was sound that far.</summary>
    public static bool TryInflate(byte[] packed, int limit, out ReadOnlySpan<byte> plain)
    {
        using var stream = new ZLibStream(new Input(packed), CompressionMode.Decompress);
        byte[] buffer = [];
        int length = 0;
        try
        {
            while (length == buffer.Length && length <= limit)
            {
                Array.Resize(ref buffer, Math.Min(Math.Max(length * 2, 256), limit + 1));
                length += stream.ReadAtLeast(buffer.AsSpan(length), buffer.Length - length, throwOnEndOfStream: false);
            }
        }
        catch (Exception e) when (e is InvalidDataException or IOException)
        {
            plain = default;
            return false;
        }
        plain = buffer.AsSpan(0, length);
        return true;
    }

    /// <summary>
    /// A ZLibStream takes the end of its input for the end of the data, and would accept a stream that is cut
    /// short.
    /// </summary>
    private sealed class Input(byte[] bytes) : MemoryStream(bytes)
    {
        public override int Read(byte[] buffer, int offset, int count) =>
            Position < Length ? base.Read(buffer, offset, count) : throw new EndOfStreamException();
    }
}
