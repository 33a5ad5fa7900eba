namespace Retrowire.Wire;

using System;
using System.Buffers;
using System.Runtime.CompilerServices;

/// <summary>A kind of message: its name in the schema, and who may send it.</summary>
public readonly record struct MessageInfo(string Name, Side From);

/// <summary>One packet of the protocol, with its headers.</summary>
public abstract class Message
{
    private protected Message()
    {
    }

    public abstract MessageInfo WireInfo { get; }

    /// <summary>Writes the whole message. After a failure the output has not advanced.</summary>
    /// <exception cref="WireException">A value does not fit the layout.</exception>
    public virtual void Encode(IBufferWriter<byte> output, in Context context = default)
    {
        var w = new Writer(output.GetSpan(), WithSender(context));
        WriteTo(ref w);
        w.Finish(output);
    }

    /// <summary>Writes the whole message into a span, and tells whether that had room for it.</summary>
    /// <exception cref="WireException">A value does not fit the layout.</exception>
    public bool TryEncode(Span<byte> destination, out int written, in Context context = default)
    {
        var w = new Writer(destination, WithSender(context));
        WriteTo(ref w);
        return w.Finish(out written);
    }

    /// <summary>Returns the bytes of the whole message.</summary>
    /// <exception cref="WireException">A value does not fit the layout.</exception>
    public byte[] Encode(in Context context = default)
    {
        var output = new ArrayBufferWriter<byte>();
        Encode(output, context);
        return output.WrittenSpan.ToArray();
    }

    internal abstract void ReadFrom(ref Reader r);

    internal abstract void WriteTo(ref Writer w);

    /// <summary>Fills a new message, and returns what is wrong, if anything.</summary>
    internal virtual WireException? DecodeFrom(ReadOnlySpan<byte> bytes, in Context context)
    {
        var r = new Reader(bytes, WithSender(context));
        ReadFrom(ref r);
        return r.Error;
    }

    /// <summary>Makes the changes to a connection that take effect after this message.</summary>
    internal virtual void ChangeState(Connection connection, in Context context)
    {
    }

    // Inlining tells the compiler the message's class, so that the call within is not virtual.
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private protected static T Decode<T>(T message, ReadOnlySpan<byte> bytes, in Context context)
        where T : Message => message.DecodeFrom(bytes, context) is { } error ? throw error : message;

    private Context WithSender(in Context context) =>
        context.From is Side.Client or Side.Server ? context : context with { From = WireInfo.From };
}

/// <summary>A message whose id the schema does not have.</summary>
public sealed class Unknown : Message
{
    /// <summary>All of it, from its first byte.</summary>
    public byte[] Data { get; set; } = [];

    public override MessageInfo WireInfo => new("Unknown", Side.Both);

    internal override void ReadFrom(ref Reader r) => Data = r.Bytes(r.Left / 8, "data");

    internal override void WriteTo(ref Writer w) => w.Bytes(Data);
}
