namespace Retrowire.Wire;

/// <summary>
/// A type that the schema names and leaves to code. It is plain bytes, until a part of its class
/// that you write overrides both methods.
/// </summary>
public abstract class Extern
{
    /// <summary>The bytes of the value, as long as no code is plugged in.</summary>
    public byte[] Data { get; set; } = [];

    /// <summary>Reads at least one byte, and reports trouble with <see cref="Reader.Fail"/>.</summary>
    /// <param name="r">The reader, at the start of the value.</param>
    /// <param name="bounded">Whether the value runs to the end of the reader's frame.</param>
    public virtual void Read(ref Reader r, bool bounded)
    {
        if (bounded)
        {
            Data = r.Bytes(r.Left / 8, "");
        }
        else
        {
            r.Fail(ErrorKind.Extern, "", "the end of this extern cannot be known without its code; "
                + $"override Read and Write in a partial class {this}");
        }
    }

    /// <summary>Writes the value, and reports trouble with <see cref="Writer.Fail"/>.</summary>
    public virtual void Write(ref Writer w) => w.Bytes(Data);
}
