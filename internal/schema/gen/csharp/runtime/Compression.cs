namespace Retrowire.Wire;

using System;
using System.Buffers;

/// <summary>
/// Carries messages that start with a varint length in compressed frames. Such a frame is a varint
/// length, a varint size, and a zlib stream that holds so many bytes. After a size of 0 the bytes
/// follow as they are.
/// </summary>
internal static class Compression
{
    /// <summary>Returns the frame as it would be without compression, which may lie in the scratch buffer.</summary>
    public static ReadOnlySpan<byte> Unwrap(ReadOnlySpan<byte> frame, ArrayBufferWriter<byte> scratch)
    {
        var r = new Reader(frame);
        r.Leb(32, "");
        ulong size = r.Leb(32, "");
        ReadOnlySpan<byte> body = frame[(r.Position / 8)..];
        if (r.Error is not null)
        {
            throw Framing.Lost($"the size of a compressed message: {r.Error.Reason}");
        }
        if (size > Framing.MaxSize)
        {
            throw Framing.Lost($"a compressed message of {size} bytes, where the limit is {Framing.MaxSize}");
        }
        if (size > 0 && (!Zlib.TryInflate(body.ToArray(), (int)size, out body) || body.Length != (int)size))
        {
            throw Framing.Lost($"a compressed message does not inflate to its {size} bytes");
        }
        var w = new Writer(scratch.GetSpan(), default);
        w.Leb((ulong)body.Length);
        w.Bytes(body);
        w.Finish(scratch);
        return scratch.WrittenSpan;
    }

    /// <summary>
    /// Writes the frame of a message, and compresses it if it has the threshold's bytes after its length.
    /// </summary>
    public static void Wrap(ReadOnlySpan<byte> message, int threshold, IBufferWriter<byte> output)
    {
        var r = new Reader(message);
        ulong size = r.Leb(32, "length");
        ReadOnlySpan<byte> body = message[(r.Position / 8)..];
        var w = new Writer(output.GetSpan(), default);
        if (r.Error is not null || size != (ulong)body.Length)
        {
            w.Fail(ErrorKind.Malformed, "", "the message does not start with its length");
        }
        bool compresses = !body.IsEmpty && body.Length >= threshold;
        Writer.Slot length = w.ReserveLeb(32, "length");
        int start = w.Position;
        w.Leb(compresses ? size : 0);
        w.Bytes(compresses ? Zlib.Deflate(body) : body);
        w.Patch(length, w.BytesSince(start));
        w.Finish(output);
    }
}
