namespace Retrowire.Wire;

using System;

// This part writes text, bytes and bits, and checks that they will be read back as they were meant.
public ref partial struct Writer
{
    public void Bytes(scoped ReadOnlySpan<byte> bytes)
    {
        bytes.CopyTo(Extend(bytes.Length));
        Settle(bytes.Length);
    }

    public void Uuid(Guid value)
    {
        value.TryWriteBytes(Extend(16), bigEndian: true, out _);
        Settle(16);
    }

    public void Bits(BitString bits, string field)
    {
        ReadOnlySpan<byte> data = bits.Data.Span;
        if (bits.Length < 0 || bits.Length > data.Length * 8L)
        {
            Fail(ErrorKind.Malformed, field, $"{data.Length} bytes cannot hold {bits.Length} bits");
            return;
        }
        (int whole, int odd) = Math.DivRem(bits.Length, 8);
        Bytes(data[..whole]);
        if (odd != 0)
        {
            Put((uint)data[whole] >> (8 - odd), odd);
        }
    }

    /// <summary>Writes text with nothing after it.</summary>
    public void Text(Charset charset, string text, string field)
    {
        if (charset.CanHold(text))
        {
            Settle(charset.Encode(text, Extend(charset.Units(text) * charset.UnitSize())));
        }
        else
        {
            Fail(ErrorKind.Malformed, field, "the text has a character that Latin-1 lacks");
        }
    }

    /// <summary>Writes text, and NULs up to so many units.</summary>
    public void PaddedText(Charset charset, string text, int units, string field) =>
        Padded(charset, text, units, 0, field);

    /// <summary>Writes padded text whose last unit is kept for a NUL.</summary>
    public void TerminatedText(Charset charset, string text, int units, string field) =>
        Padded(charset, text, units, 1, field);

    /// <summary>
    /// Returns the value of a length field, and fails if it does not fit: a length never wraps around.
    /// </summary>
    internal ulong Length(long value, int bits, string field) => FitLength(value, bits, Position, field);

    internal void AtMost(int count, int limit, string field)
    {
        if (count > limit)
        {
            Fail(ErrorKind.TooLong, field, Trail.OverLimit(count, limit));
        }
    }

    internal void Exactly(int count, int expected, string field)
    {
        if (count != expected)
        {
            Fail(ErrorKind.Malformed, field, $"it has {count}, where the layout has {expected}");
        }
    }

    /// <summary>
    /// Fails if what was written from a place on would be taken for a sentinel or for another message.
    /// </summary>
    internal void Refuse(int start, scoped ReadOnlySpan<byte> literal, string field)
    {
        if (Since(start).Has(literal))
        {
            string hex = Convert.ToHexString(literal);
            trail.Fail(ErrorKind.Malformed, field, start, $"it begins with {hex}, which means something else");
        }
    }

    /// <summary>Writes the sentinel after the run that began at a place, and fails if the run holds it too.</summary>
    internal void Close(int start, scoped ReadOnlySpan<byte> sentinel, string field)
    {
        if (Since(start).IndexOf(sentinel) >= 0)
        {
            string hex = Convert.ToHexString(sentinel);
            trail.Fail(ErrorKind.Malformed, field, start, $"it holds {hex}, which would end it early");
        }
        Bytes(sentinel);
    }

    /// <summary>Returns the number that was written at a place.</summary>
    internal ulong TagAt(int start, int bits, bool little, string field)
    {
        if (Position - start < bits)
        {
            trail.Fail(ErrorKind.Malformed, field, start, "the message is shorter than its tag");
            return 0;
        }
        ulong tag = ShiftedBytes.WordAt(buffer, start) >> (64 - bits);
        return little ? Reverse(tag, bits) : tag;
    }

    internal void RefuseTag(int start, ulong tag, string field) =>
        trail.Fail(ErrorKind.Malformed, field, start, Trail.OtherTag(tag));

    private readonly ShiftedBytes Since(int start) => new(buffer, start, Position);

    private ulong FitLength(long value, int bits, int at, string field)
    {
        if (value >= 0 && (ulong)value <= ulong.MaxValue >> (64 - bits))
        {
            return (ulong)value;
        }
        trail.Fail(ErrorKind.TooLong, field, at, $"a length of {value} does not fit in {bits} bits");
        return 0;
    }

    private void Padded(Charset charset, string text, int units, int kept, string field)
    {
        if (charset.WritesNul(text))
        {
            Fail(ErrorKind.Malformed, field, "it holds a NUL, which would end it early");
        }
        int used = charset.Units(text);
        AtMost(used, units - kept, field);
        Text(charset, text, field);
        Pad(Math.Max(units - used, 0) * charset.UnitSize() * 8);
    }
}
