namespace Retrowire.Wire;

using System;
using System.Buffers.Binary;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

/// <summary>How text is stored.</summary>
public enum Charset
{
    /// <summary>What is not UTF-8 becomes U+FFFD, as everywhere in .NET.</summary>
    Utf8,
    Latin1,
    Utf16LE,
    Utf16BE,

    /// <summary>Java's: each UTF-16 unit by itself, and U+0000 in two bytes.</summary>
    ModifiedUtf8,
}

// The charset is a constant wherever generated code calls these, so inlining leaves one branch of each.
internal static class Charsets
{
    /// <summary>Returns the bytes in one unit, in which lengths count.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int UnitSize(this Charset charset) => charset is Charset.Utf16LE or Charset.Utf16BE ? 2 : 1;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int Units(this Charset charset, string text) => charset switch
    {
        Charset.Utf8 => Encoding.UTF8.GetByteCount(text),
        Charset.ModifiedUtf8 => ModifiedUtf8.Size(text),
        _ => text.Length,
    };

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool CanHold(this Charset charset, string text) => charset != Charset.Latin1 || IsLatin1(text);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool WritesNul(this Charset charset, string text) =>
        charset != Charset.ModifiedUtf8 && text.Contains('\0');

    /// <summary>Writes text that the charset can hold and that fits, and returns its size in bytes.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int Encode(this Charset charset, string text, Span<byte> destination) => charset switch
    {
        Charset.Utf8 => Encoding.UTF8.GetBytes(text, destination),
        Charset.Latin1 => Encoding.Latin1.GetBytes(text, destination),
        Charset.ModifiedUtf8 => ModifiedUtf8.Encode(text, destination),
        _ => Copy16(charset, MemoryMarshal.AsBytes(text.AsSpan()), destination),
    };

    /// <summary>Writes text to the start of zeros, and tells whether it fits and will be read back whole.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static bool TryPut(this Charset charset, string text, Span<byte> zeros, out int units)
    {
        if (charset == Charset.Utf8)
        {
            return Encoding.UTF8.TryGetBytes(text, zeros, out units) && !charset.WritesNul(text);
        }
        units = charset.Units(text);
        if (units * charset.UnitSize() > zeros.Length || charset.WritesNul(text) || !charset.CanHold(text))
        {
            return false;
        }
        charset.Encode(text, zeros);
        return true;
    }

    /// <summary>Returns the text, or null for bytes that are not modified UTF-8.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static string? Decode(this Charset charset, ReadOnlySpan<byte> bytes) => charset switch
    {
        Charset.Utf8 => Encoding.UTF8.GetString(bytes),
        Charset.Latin1 => Encoding.Latin1.GetString(bytes),
        Charset.ModifiedUtf8 => ModifiedUtf8.Decode(bytes),
        _ => Decode16(charset, bytes),
    };

    /// <summary>Returns the text before the first NUL, in a charset whose every byte can be read.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static string Padded(this Charset charset, ReadOnlySpan<byte> bytes) =>
        charset.Decode(charset.BeforeNul(bytes))!;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ReadOnlySpan<byte> BeforeNul(this Charset charset, ReadOnlySpan<byte> bytes)
    {
        int nul = charset.UnitSize() == 1
            ? bytes.IndexOf((byte)0)
            : MemoryMarshal.Cast<byte, char>(bytes).IndexOf('\0') * 2;
        return nul < 0 ? bytes : bytes[..nul];
    }

    // ContainsAnyExceptInRange would do, but it allocates until the compiler has optimized it.
    private static bool IsLatin1(string text)
    {
        int bits = 0;
        foreach (char c in text)
        {
            bits |= c;
        }
        return bits <= 0xff;
    }

    private static string Decode16(Charset charset, ReadOnlySpan<byte> bytes)
    {
        if (!IsNative(charset))
        {
            var swapped = new byte[bytes.Length];
            Copy16(charset, bytes, swapped);
            bytes = swapped;
        }
        return new string(MemoryMarshal.Cast<byte, char>(bytes));
    }

    // Encoding.Unicode would replace half a surrogate pair, which a string can keep.
    private static int Copy16(Charset charset, ReadOnlySpan<byte> source, Span<byte> destination)
    {
        if (IsNative(charset))
        {
            source.CopyTo(destination);
        }
        else
        {
            BinaryPrimitives.ReverseEndianness(
                MemoryMarshal.Cast<byte, ushort>(source), MemoryMarshal.Cast<byte, ushort>(destination));
        }
        return source.Length;
    }

    private static bool IsNative(Charset charset) => BitConverter.IsLittleEndian == (charset == Charset.Utf16LE);
}
