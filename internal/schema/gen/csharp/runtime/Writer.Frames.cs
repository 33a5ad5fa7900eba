namespace Retrowire.Wire;

using System;
using System.Numerics;

// This part writes the fields that describe what comes after them: sizes, shared tags and checksums.
public ref partial struct Writer
{
    /// <summary>Leaves room for a field that is filled in later.</summary>
    internal Slot Reserve(int bits, string field, bool little = false)
    {
        var slot = new Slot(Position, bits, field) { Little = little };
        Pad(bits);
        return slot;
    }

    /// <summary>Leaves room for a LEB128 size. What follows moves if it needs more than one byte.</summary>
    internal Slot ReserveLeb(int bits, string field) => Reserve(8, field) with { Bits = bits, Leb = true };

    /// <summary>Fills in a size, and fails if it does not fit.</summary>
    internal void Patch(in Slot slot, long size)
    {
        ulong value = FitLength(size, slot.Bits, slot.Position, slot.Field);
        if (!slot.Leb)
        {
            Fill(slot, value);
            return;
        }
        int bytes = BitOperations.Log2(value) / 7 + 1;

        // The slot is all zeros, so more zeros can go in after the byte in which it starts.
        int added = Extend(bytes - 1).Length;
        Span<byte> after = buffer[(slot.Position / 8 + 1)..length];
        after[..^added].CopyTo(after[added..]);
        after[..added].Clear();
        for (int i = 0; i < bytes; i++)
        {
            Fill(new Slot(slot.Position + i * 8, 8, slot.Field), value >> (7 * i) & 0x7f | (i < bytes - 1 ? 0x80u : 0));
        }
    }

    /// <summary>Fills in the tag of a nested message, and fails if an earlier one has put another there.</summary>
    internal void Share(scoped ref Slot slot, ulong tag)
    {
        if (slot.Tag is null)
        {
            slot.Tag = tag;
            Fill(slot, tag);
        }
        else if (slot.Tag != tag)
        {
            Fail(ErrorKind.Malformed, "", $"the messages share one {slot.Field}, so they must be of one kind");
        }
    }

    /// <summary>Returns how many bytes it takes to hold what was written from a place on.</summary>
    internal readonly int BytesSince(int start) => (Position - start + 7) / 8;

    /// <summary>Pads what was written from a place on to whole bytes, and returns their number.</summary>
    internal int EndFrame(int start)
    {
        Put(0, (start - Position) & 7);
        sealedOff = false;
        return BytesSince(start);
    }

    /// <summary>Begins what a checksum covers, and returns the place for <see cref="EndChecksum"/>.</summary>
    internal int BeginChecksum(Checksum checksum)
    {
        Pad(checksum.Trailing ? 0 : checksum.Bits);
        return Position;
    }

    internal void EndChecksum(Checksum checksum, int start)
    {
        EndFrame(start);
        ulong sum = Since(start).Crc32(checksum.Bits);
        int at = checksum.Trailing ? Reserve(checksum.Bits, checksum.Field).Position : start - checksum.Bits;
        Fill(new Slot(at, checksum.Bits, checksum.Field) { Little = checksum.Little }, sum);
    }

    /// <summary>Begins a part to be compressed, and returns the place for <see cref="EndDeflate"/>.</summary>
    internal int BeginDeflate()
    {
        int start = Position;
        Align();
        return start;
    }

    /// <summary>Replaces the part with its zlib stream, and returns the size of that.</summary>
    internal int EndDeflate(int start, int limit, string field)
    {
        ReadOnlySpan<byte> plain = buffer[((start + 7) / 8)..length];
        (length, free, sealedOff) = ((start + 7) / 8, -start & 7, false);
        AtMost(plain.Length, limit, field);
        ReadOnlySpan<byte> packed = Zlib.Deflate(plain);
        Bytes(packed);
        return packed.Length;
    }

    /// <summary>Begins a message within a message, and tells whether one may stand here.</summary>
    internal bool Nest()
    {
        if (nesting == Trail.MaxNesting)
        {
            Fail(ErrorKind.TooLong, "", Trail.TooDeep);
        }
        else if (sealedOff)
        {
            Fail(ErrorKind.Malformed, "", "the previous message runs to the end of the frame, so it must come last");
        }
        nesting += trail.Error is null ? 1 : 0;
        return trail.Error is null;
    }

    internal void Unnest() => nesting--;

    /// <summary>Notes that the message just written runs to the end of its frame.</summary>
    internal void Seal() => sealedOff = true;

    internal void NotInGroup(Message? message, string group) =>
        Fail(ErrorKind.Malformed, "", $"{message?.WireInfo.Name ?? "null"} is no message of group {group}");

    private readonly void Fill(in Slot slot, ulong value)
    {
        for (value = slot.Little ? Reverse(value, slot.Bits) : value; value != 0; value &= value - 1)
        {
            int bit = slot.Position + slot.Bits - 1 - BitOperations.TrailingZeroCount(value);
            buffer[bit / 8] |= (byte)(0x80 >> (bit % 8));
        }
    }

    /// <summary>A field that is filled in once its subject is written.</summary>
    internal record struct Slot(int Position, int Bits, string Field)
    {
        public bool Little { get; init; }

        public bool Leb { get; init; }

        public ulong? Tag { get; set; }
    }
}
