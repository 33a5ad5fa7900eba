namespace Retrowire.Wire;

using System;

// This part confines the reader to parts of a message, and lets it look ahead.
public ref partial struct Reader
{
    internal readonly Mark Here => new(position, end, scouting);

    /// <summary>
    /// Confines reading to the next bytes, until <see cref="Leave"/>. If fewer are left, the fields that
    /// are there are still read, so that the error names the first one missing.
    /// </summary>
    internal Frame Limit(int bytes, string field)
    {
        var frame = new Frame { End = end, Missing = Math.Max(bytes - Left / 8, 0), Field = field };
        if (frame.Missing == 0)
        {
            end = position + bytes * 8;
        }
        frame.Resume = end;
        return frame;
    }

    /// <summary>Reads a zlib stream of so many bytes, and until <see cref="Leave"/> what that holds.</summary>
    internal Frame Inflate(int bytes, int limit, string field)
    {
        var frame = new Frame { Start = position, End = end };
        byte[] packed = Bytes(bytes, field);
        frame.Resume = position;
        if (Error is not null)
        {
            return frame;
        }
        if (!Zlib.TryInflate(packed, limit, out ReadOnlySpan<byte> plain))
        {
            FailAt(frame.Start, ErrorKind.Malformed, field, "it is no whole zlib stream");
        }
        else if (plain.Length > limit)
        {
            FailAt(frame.Start, ErrorKind.TooLong, field, $"it inflates to more than {limit} bytes");
        }
        else
        {
            frame.Outer = buffer;
            buffer = plain;
            (position, end) = (0, plain.Length * 8);
        }
        return frame;
    }

    /// <summary>
    /// Fails if a checksum is wrong, and until <see cref="Leave"/> confines reading to what it covers.
    /// </summary>
    internal Frame Verify(Checksum checksum)
    {
        if (!Has(checksum.Bits / 8, 8, checksum.Field))
        {
            return Limit(0, checksum.Field);
        }
        int start = position;
        int covered = (Left - checksum.Bits) / 8;
        int at = checksum.Trailing ? start + covered * 8 : start;
        position = at;
        ulong found = Ordered(checksum.Bits, checksum.Little, checksum.Field);
        position = checksum.Trailing ? start : position;

        Frame frame = Limit(covered, checksum.Field);
        frame.Resume += checksum.Trailing ? checksum.Bits : 0;
        ulong right = scouting ? found : Ahead.Crc32(checksum.Bits);
        if (found != right)
        {
            FailAt(at, ErrorKind.Checksum, checksum.Field, $"the checksum is 0x{found:x}, and should be 0x{right:x}");
        }
        return frame;
    }

    /// <summary>Passes over the rest of a frame, and returns to the one around it.</summary>
    internal void Leave(Frame frame)
    {
        if (!frame.Outer.IsEmpty)
        {
            buffer = frame.Outer;
            if (Error is not null)
            {
                Error.Bit = frame.Start; // An offset into inflated bytes would mislead.
            }
        }
        Rewind(new Mark(frame.Resume, frame.End, scouting));
        if (frame.Missing != 0)
        {
            FailMissing(frame);
        }
    }

    /// <summary>Begins a look ahead, during which text and bytes are passed over without being copied.</summary>
    internal Mark Scout()
    {
        Mark mark = Here;
        scouting = true;
        return mark;
    }

    /// <summary>Goes back to a mark. After an error nothing is left to read there.</summary>
    internal void Rewind(Mark mark)
    {
        (position, end, scouting) = mark;
        if (Error is not null)
        {
            position = end;
        }
    }

    /// <summary>Begins a message within a message, which <see cref="Unnest"/> ends.</summary>
    internal void Nest()
    {
        if (++nesting > Trail.MaxNesting)
        {
            Fail(ErrorKind.TooLong, "", Trail.TooDeep);
        }
    }

    internal void Unnest() => nesting--;

    private void FailMissing(Frame frame) => Fail(
        ErrorKind.CutShort, frame.Field, $"cut short: {frame.Missing} of the bytes that its length counts are missing");

    /// <summary>A place to which the reader can go back.</summary>
    internal readonly record struct Mark(int Position, int End, bool Scouting);

    /// <summary>What the reader needs to get back out of a part of the message.</summary>
    internal ref struct Frame
    {
        public ReadOnlySpan<byte> Outer; // set if the part is read from another buffer
        public int Start;
        public int Resume;
        public int End;
        public int Missing; // bytes that the length promised and the input lacks
        public string Field;
    }
}

/// <summary>A field that holds the low bits of the CRC-32 of the rest of its frame, before or after that.</summary>
internal readonly record struct Checksum(string Field, int Bits, bool Little = false, bool Trailing = false);
