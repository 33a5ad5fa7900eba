namespace Retrowire.Wire;

using System;
using System.Globalization;
using System.Text.RegularExpressions;

/// <summary>A client's version. The default stands for the newest client.</summary>
public readonly record struct WireVersion
{
    private readonly ulong parts;

    public WireVersion(ushort major, ushort minor = 0, ushort revision = 0, ushort patch = 0) =>
        parts = (ulong)major << 48 | (ulong)minor << 32 | (ulong)revision << 16 | patch;

    /// <summary>
    /// Reads one to four numbers joined by dots. A letter after the third stands for the fourth:
    /// 4.0.11c is 4.0.11.3.
    /// </summary>
    /// <exception cref="FormatException">The text is no version.</exception>
    public static WireVersion Parse(string text)
    {
        const string Pattern = @"^([0-9]+)(?:\.([0-9]+)(?:\.([0-9]+)(?:\.([0-9]+)|([a-z]))?)?)?$";
        GroupCollection found = Regex.Match(text.Trim().ToLowerInvariant(), Pattern).Groups;
        ushort Part(int i) => ushort.TryParse("0" + found[i].Value, CultureInfo.InvariantCulture, out ushort part)
            ? part
            : throw new FormatException($"The version \"{text}\" has a part above 65535.");

        ushort patch = found[5].Success ? (ushort)(found[5].Value[0] - 'a' + 1) : Part(4);
        var version = new WireVersion(Part(1), Part(2), Part(3), patch);
        return version.parts != 0
            ? version
            : throw new FormatException($"\"{text}\" is not a version such as 7.0.95.0 or 4.0.11c.");
    }

    /// <summary>Tells whether this is the given version, or a later one.</summary>
    public bool AtLeast(WireVersion since) => parts == 0 || parts >= since.parts;

    public override string ToString() =>
        parts == 0 ? "newest" : $"{parts >> 48}.{(ushort)(parts >> 32)}.{(ushort)(parts >> 16)}.{(ushort)parts}";
}
