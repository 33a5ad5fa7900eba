namespace Retrowire.Wire;

using System;

// This part reads constants, lengths, and the runs that they measure.
public ref partial struct Reader
{
    private readonly ShiftedBytes Ahead => new(buffer, position, end);

    /// <summary>Reads bytes that must be these.</summary>
    public void Expect(scoped ReadOnlySpan<byte> literal, string field)
    {
        if (Ahead.Has(literal))
        {
            position += literal.Length * 8;
        }
        else if (Has(literal.Length, 8, field))
        {
            Fail(ErrorKind.Malformed, field, $"expected the bytes {Convert.ToHexString(literal)}");
        }
    }

    /// <summary>Reads bits that must be this number.</summary>
    public void Expect(ulong value, int bits, string field)
    {
        int start = position;
        ulong found = UInt(bits, field);
        if (found != value)
        {
            FailAt(start, ErrorKind.Malformed, field, $"expected {value}, found {found}");
        }
    }

    /// <summary>Reads a copy of so many bytes. The count is checked before anything is allocated.</summary>
    public byte[] Bytes(int count, string field) => Take(count, 1, field).ToArray();

    /// <summary>Reads as many bytes as the destination holds.</summary>
    public void Fill(scoped Span<byte> destination, string field) =>
        Take(destination.Length, 1, field).ToSpan().CopyTo(destination);

    public Guid Uuid(string field)
    {
        Span<byte> bytes = stackalloc byte[16];
        Fill(bytes, field);
        return new Guid(bytes, bigEndian: true);
    }

    public BitString Bits(int count, string field)
    {
        if (count == 0 || !Has(count, 1, field))
        {
            return default;
        }
        var data = new byte[(count + 7) / 8];
        Fill(data.AsSpan(0, count / 8), field);
        if (count % 8 != 0)
        {
            data[^1] = (byte)(UInt(count % 8, field) << (8 - count % 8));
        }
        return new BitString(data, count);
    }

    /// <summary>Reads exactly so many units of text, NULs included.</summary>
    public string Text(Charset charset, int units, string field)
    {
        int start = position;
        return Checked(charset.Decode(Take(units, charset.UnitSize(), field).ToSpan()), start, field);
    }

    /// <summary>Reads so many units, of which the text is all before the first NUL.</summary>
    public string PaddedText(Charset charset, int units, string field)
    {
        int start = position;
        ReadOnlySpan<byte> bytes = Take(units, charset.UnitSize(), field).ToSpan();
        return Checked(charset.Decode(charset.BeforeNul(bytes)), start, field);
    }

    /// <summary>Turns the value of the length field just read, of so many bits, into what it counts.</summary>
    internal int Length(ulong value, int bits, int scale, int offset, string field)
    {
        if (value > long.MaxValue / 64)
        {
            return int.MaxValue;
        }
        (long count, long odd) = Math.DivRem((long)value - offset, scale);
        if (count >= 0 && odd == 0)
        {
            return Length((ulong)count);
        }
        string rule = (long)value < offset
            ? $"where the least is {offset}"
            : $"which is not {offset} plus a multiple of {scale}";
        FailAt(position - bits, ErrorKind.Malformed, field, $"a length of {value}, {rule}");
        return 0;
    }

    /// <summary>Cuts a length down to one that is still more than any input.</summary>
    internal readonly int Length(ulong value) => (int)Math.Min(value, int.MaxValue);

    internal int AtMost(int count, int limit, string field)
    {
        if (count <= limit)
        {
            return count;
        }
        Fail(ErrorKind.TooLong, field, Trail.OverLimit(count, limit));
        return 0;
    }

    /// <summary>
    /// Makes the array for a list that claims so many items. If the input cannot hold them, it is just
    /// long enough to reach the item at which the input ends, so that the error names that item.
    /// </summary>
    internal readonly T[] NewArray<T>(int count, int minBits) =>
        count == 0 || Error is not null ? [] : new T[Math.Min(count, Left / minBits + 1)];

    /// <summary>Tells whether a list goes on. If the sentinel is next, it reads that.</summary>
    internal bool Until(scoped ReadOnlySpan<byte> sentinel)
    {
        if (Ahead.Has(sentinel))
        {
            position += sentinel.Length * 8;
            return false;
        }
        return Error is null;
    }

    /// <summary>Returns how many units of the sentinel's size come before it.</summary>
    internal int Before(scoped ReadOnlySpan<byte> sentinel, string field)
    {
        int units = Ahead.IndexOf(sentinel);
        if (units < 0)
        {
            Fail(ErrorKind.CutShort, field, $"cut short: the closing {Convert.ToHexString(sentinel)} is missing");
        }
        return Math.Max(units, 0);
    }

    /// <summary>Fails if the next bytes are these, which belong to another message.</summary>
    internal void Refuse(scoped ReadOnlySpan<byte> literal, string field)
    {
        if (Ahead.Has(literal))
        {
            Fail(ErrorKind.Malformed, field, $"the bytes {Convert.ToHexString(literal)} begin another message");
        }
    }

    /// <summary>Returns the next number without moving the cursor.</summary>
    internal ulong PeekTag(int bits, bool little, string field)
    {
        Mark start = Here;
        ulong tag = Ordered(bits, little, field);
        Rewind(start);
        return tag;
    }

    internal void RefuseTag(ulong tag, string field) => Fail(ErrorKind.Malformed, field, Trail.OtherTag(tag));

    private ShiftedBytes Take(int units, int unitSize, string field)
    {
        if (!Has(units, unitSize * 8, field))
        {
            return default;
        }
        int start = position;
        position += units * unitSize * 8;
        return scouting ? default : new ShiftedBytes(buffer, start, position);
    }

    private string Checked(string? text, int start, string field)
    {
        if (text is null)
        {
            FailAt(start, ErrorKind.Malformed, field, "the text is not modified UTF-8");
        }
        return text ?? "";
    }
}
