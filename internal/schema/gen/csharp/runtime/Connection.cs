namespace Retrowire.Wire;

using System;
using System.Buffers;
using System.Diagnostics.CodeAnalysis;
using System.IO;

/// <summary>
/// Turns the bytes of one connection into messages and back. It has no socket, so a client, a server
/// and a proxy can all use it. Every message moves the states on, whether it is read or written. It
/// is not safe for concurrent use.
/// </summary>
public sealed class Connection
{
    // A buffer that has grown past this is let go when it is empty, so that an idle connection stays small.
    private const int MaxIdleBuffer = 16 << 10;

    private readonly Direction client = new();
    private readonly Direction server = new();
    private readonly Session session = new();
    private ArrayBufferWriter<byte> scratch = new();

    public Connection() => Enter(Protocol.Prelude.Sides, Protocol.Prelude.State);

    /// <summary>The client's version, which selects the layouts. It may be changed between messages.</summary>
    public WireVersion Version { get; set; }

    /// <summary>Returns the context in which one side's next message is coded.</summary>
    public Context ContextOf(Side from) => new(from, Version, Of(from).State, session);

    /// <summary>Returns how many bytes from one side are not yet read.</summary>
    public int Pending(Side from) => Of(from).Pending.Length;

    /// <summary>Puts one side or both into a state, as for a connection whose start was missed.</summary>
    public void Enter(Side sides, ConnectionState state)
    {
        client.State = (sides & Side.Client) != 0 ? state : client.State;
        server.State = (sides & Side.Server) != 0 ? state : server.State;
    }

    /// <summary>Makes one side or both compress messages from a size on. A negative size ends compression.</summary>
    public void Compress(Side sides, long threshold)
    {
        int? size = threshold is >= 0 and <= int.MaxValue ? (int)threshold : null;
        client.Threshold = (sides & Side.Client) != 0 ? size : client.Threshold;
        server.Threshold = (sides & Side.Server) != 0 ? size : server.Threshold;
    }

    /// <summary>Takes a copy of bytes that one side has sent. A datagram must be read before the next is fed.</summary>
    public void Feed(Side from, ReadOnlySpan<byte> bytes) => Of(from).Add(bytes);

    /// <summary>
    /// Reads one side's next message, and returns false if that needs more bytes. An id that has no size
    /// gives one <see cref="Unknown"/> with all the bytes that are there.
    /// </summary>
    /// <exception cref="WireException">This message is bad. The next one can still be read.</exception>
    /// <exception cref="InvalidDataException">The framing is lost, so this side can be read no further.</exception>
    public bool TryRead(Side from, [NotNullWhen(true)] out Message? message)
    {
        Direction direction = Of(from);
        ReadOnlySpan<byte> bytes = direction.Pending;
        Context context = ContextOf(from);
        int size = bytes.IsEmpty ? 0 : Protocol.SizeOf(bytes, context);
        if (size < 0 && IsInPrelude(from))
        {
            context = context with { State = default };
            size = Protocol.SizeOf(bytes, context);
        }
        size = Framing.Checked(size) == Framing.UnknownId ? bytes.Length : size;
        if (size == 0 || size > bytes.Length)
        {
            message = null;
            return false;
        }
        bytes = direction.Compresses ? Compression.Unwrap(bytes[..size], EmptyScratch()) : bytes[..size];
        direction.Drop(size);
        Protocol.TryDecode(bytes, context, out Message? decoded, out WireException? error);
        Pass(decoded, context);
        message = decoded ?? throw error!;
        return true;
    }

    /// <summary>Writes the bytes that carry a message from one side. After a failure nothing has changed.</summary>
    /// <exception cref="WireException">A value does not fit the layout.</exception>
    public void Write(Side from, Message message, IBufferWriter<byte> output)
    {
        Context context = ContextOf(from);
        if (Of(from) is { Compresses: true, Threshold: int threshold })
        {
            message.Encode(EmptyScratch(), context);
            Compression.Wrap(scratch.WrittenSpan, threshold, output);
        }
        else
        {
            message.Encode(output, context);
        }
        Pass(message, context);
    }

    private Direction Of(Side from) => from switch
    {
        Side.Client => client,
        Side.Server => server,
        _ => throw new ArgumentOutOfRangeException(nameof(from), "The sender is Side.Client or Side.Server."),
    };

    private bool IsInPrelude(Side from) => Protocol.Prelude.Sides != 0 && Of(from).State == Protocol.Prelude.State;

    /// <summary>Moves the states on over a message, which is null if it was malformed.</summary>
    private void Pass(Message? message, in Context context)
    {
        if (IsInPrelude(context.From))
        {
            Enter(context.From, default);
        }
        message?.ChangeState(this, context);
    }

    private ArrayBufferWriter<byte> EmptyScratch()
    {
        scratch = scratch.Capacity > MaxIdleBuffer ? new() : scratch;
        scratch.ResetWrittenCount();
        return scratch;
    }

    /// <summary>What one side has sent, and how its further bytes are to be read.</summary>
    private sealed class Direction
    {
        private byte[] buffer = [];
        private int start;
        private int end;

        public ConnectionState State { get; set; }

        public int? Threshold { get; set; }

        public bool Compresses => Threshold is not null && State != ConnectionState.Unreadable;

        public ReadOnlySpan<byte> Pending => buffer.AsSpan(start..end);

        public void Add(ReadOnlySpan<byte> bytes)
        {
            if (bytes.Length > buffer.Length - end)
            {
                ReadOnlySpan<byte> pending = Pending;
                int needed = checked(pending.Length + bytes.Length);
                buffer = needed > buffer.Length / 2 ? new byte[checked(needed * 2)] : buffer;
                pending.CopyTo(buffer);
                (start, end) = (0, pending.Length);
            }
            bytes.CopyTo(buffer.AsSpan(end));
            end += bytes.Length;
        }

        public void Drop(int count)
        {
            start += count;
            if (start == end)
            {
                (buffer, start, end) = (buffer.Length > MaxIdleBuffer ? [] : buffer, 0, 0);
            }
        }
    }
}
