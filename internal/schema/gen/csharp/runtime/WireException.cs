namespace Retrowire.Wire;

using System;

/// <summary>Why a message cannot be read or written.</summary>
public enum ErrorKind
{
    /// <summary>The input ends before the field does.</summary>
    CutShort,

    /// <summary>A value does not fit its field, or passes a limit.</summary>
    TooLong,

    /// <summary>The layout has no place for these bytes, or for this value.</summary>
    Malformed,

    /// <summary>A checksum does not match the bytes that it covers.</summary>
    Checksum,

    /// <summary>The end of an extern cannot be found without its code.</summary>
    Extern,
}

/// <summary>Says where and why one message cannot be read or written.</summary>
public sealed class WireException : Exception
{
    internal WireException(ErrorKind kind, string path, int bit, string reason) =>
        (Kind, Path, Bit, Reason) = (kind, path, bit, reason);

    public ErrorKind Kind { get; }

    /// <summary>The field, such as <c>players[3].name</c>.</summary>
    public string Path { get; private set; }

    /// <summary>The place in bits, from the start of the message.</summary>
    public int Bit { get; internal set; }

    /// <summary>The place in bytes, from the start of the message.</summary>
    public int Offset => Bit / 8;

    /// <summary>What is wrong there. It never quotes text, which may be a password.</summary>
    public string Reason { get; }

    public override string Message =>
        $"{(Path == "" ? "message" : Path)} at offset {Offset}{(Bit % 8 == 0 ? "" : $", bit {Bit % 8}")}: {Reason}";

    internal void Prefix(string field) =>
        Path = field == "" || Path == "" || Path[0] == '[' ? field + Path : $"{field}.{Path}";
}

/// <summary>
/// Keeps the first error of a reader or a writer, and completes its path on the way out of nested
/// fields. Nothing is thrown on the way, so a peer's bad message costs little more than a good one.
/// </summary>
internal struct Trail
{
    /// <summary>How deep messages may lie within messages.</summary>
    public const int MaxNesting = 8;

    private int depth;
    private int errorDepth;

    public WireException? Error { get; private set; }

    public static string TooDeep => $"messages nest more than {MaxNesting} deep";

    public static string OverLimit(int count, int limit) => $"it has {count}, where the limit is {limit}";

    public static string NoLayout<T>(T value) => $"there is no layout for {value}";

    public static string OtherTag(ulong tag) => $"0x{tag:x} is not a tag of this message";

    public static ArgumentException NoSender() =>
        new("This needs a context whose From is Side.Client or Side.Server.", "context");

    public void Fail(ErrorKind kind, string field, int bit, string reason)
    {
        if (Error is null)
        {
            (Error, errorDepth) = (new WireException(kind, field, bit, reason), depth);
        }
    }

    public void Enter() => depth++;

    public void Exit(string field, int index)
    {
        // An error at another depth is older than this field.
        if (Error is not null && errorDepth == depth)
        {
            Unwind(Error, field, index);
        }
        depth--;
    }

    private void Unwind(WireException error, string field, int index)
    {
        errorDepth--;
        error.Prefix(index < 0 ? field : $"{field}[{index}]");
    }
}
