namespace Retrowire.Wire;

using System;

/// <summary>Java's modified UTF-8, which .NET lacks.</summary>
internal static class ModifiedUtf8
{
    public static int Size(string text)
    {
        int size = 0;
        foreach (char c in text)
        {
            size += SizeOf(c);
        }
        return size;
    }

    public static int Encode(string text, Span<byte> destination)
    {
        ReadOnlySpan<byte> leads = [0x00, 0xc0, 0xe0];
        int at = 0;
        foreach (char c in text)
        {
            int more = SizeOf(c) - 1;
            destination[at++] = (byte)(leads[more] | c >> (6 * more));
            while (more-- > 0)
            {
                destination[at++] = (byte)(0x80 | c >> (6 * more) & 0x3f);
            }
        }
        return at;
    }

    /// <summary>Returns the text, or null if the bytes are none.</summary>
    public static string? Decode(ReadOnlySpan<byte> bytes)
    {
        Span<char> text = bytes.Length <= 256 ? stackalloc char[bytes.Length] : new char[bytes.Length];
        int length = 0;
        while (!bytes.IsEmpty)
        {
            (int unit, int size) = bytes switch
            {
                [< 0x80 and var a, ..] => (a, 1),
                [>= 0xc0 and < 0xe0 and var a, var b, ..] when Continues(b) => ((a & 0x1f) << 6 | b & 0x3f, 2),
                [>= 0xe0 and < 0xf0 and var a, var b, var c, ..] when Continues(b) && Continues(c) =>
                    ((a & 0x0f) << 12 | (b & 0x3f) << 6 | c & 0x3f, 3),
                _ => (0, 0),
            };
            if (size == 0)
            {
                return null;
            }
            text[length++] = (char)unit;
            bytes = bytes[size..];
        }
        return new string(text[..length]);
    }

    private static int SizeOf(char c) => c is > '\0' and < '\x80' ? 1 : c < '\x800' ? 2 : 3;

    private static bool Continues(byte b) => (b & 0xc0) == 0x80;
}
