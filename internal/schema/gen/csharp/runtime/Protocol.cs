namespace Retrowire;

using System.Diagnostics.CodeAnalysis;

// A schema may have types of the same names as the run time's, so this part spells those out.
public static partial class Protocol
{
    /// <summary>
    /// Reads one whole message that the context's sender has sent. An id that this side does not send
    /// gives an <see cref="Wire.Unknown"/>. Bytes past the last field are ignored.
    /// </summary>
    /// <exception cref="Wire.WireException">The bytes do not fit the layout.</exception>
    public static Wire.Message Decode(System.ReadOnlySpan<byte> bytes, in Wire.Context context) =>
        TryDecode(bytes, context, out var message, out var error) ? message : throw error;

    /// <summary>Does what <see cref="Decode"/> does, but hands over the error instead of throwing it.</summary>
    public static bool TryDecode(
        System.ReadOnlySpan<byte> bytes,
        in Wire.Context context,
        [NotNullWhen(true)] out Wire.Message? message,
        [NotNullWhen(false)] out Wire.WireException? error)
    {
        if (context.From is not (Wire.Side.Client or Wire.Side.Server))
        {
            throw Wire.Trail.NoSender();
        }
        var r = new Wire.Reader(bytes, context);
        r.Scout();
        Wire.Message found = Identify(ref r);
        error = r.Error ?? found.DecodeFrom(bytes, context);
        message = error is null ? found : null;
        return error is null;
    }

    /// <summary>
    /// Returns the size of the message that starts the bytes, which may be more than there are. It is 0
    /// if they are too few to tell, and -1 for an id that has no size.
    /// </summary>
    /// <exception cref="System.IO.InvalidDataException">The bytes cannot be the start of a message.</exception>
    public static int FrameSize(System.ReadOnlySpan<byte> bytes, in Wire.Context context) =>
        Wire.Framing.Checked(SizeOf(bytes, context));
}
