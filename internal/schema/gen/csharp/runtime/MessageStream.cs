namespace Retrowire.Wire;

using System.Buffers;
using System.IO;
using System.Threading;
using System.Threading.Tasks;

/// <summary>
/// One end of a connection over a stream, such as that of a TcpClient. One read and one write may be
/// under way at the same time. The stream stays the caller's to close.
/// </summary>
/// <param name="stream">The connection's plain bytes.</param>
/// <param name="side">Which end this is.</param>
public sealed class MessageStream(Stream stream, Side side)
{
    private readonly byte[] input = new byte[4096];
    private readonly ArrayBufferWriter<byte> output = new();
    private readonly Side peer = side ^ Side.Both;

    /// <summary>The version and the states. Lock it to change them while a read or a write is under way.</summary>
    public Connection Connection { get; } = new();

    /// <summary>Returns the peer's next message, or null if the peer has closed the connection.</summary>
    /// <exception cref="WireException">This message is bad. The next one can still be read.</exception>
    /// <exception cref="InvalidDataException">The framing is lost.</exception>
    /// <exception cref="EndOfStreamException">The connection was closed within a message.</exception>
    public async ValueTask<Message?> ReadAsync(CancellationToken cancellation = default)
    {
        int received = 0;
        do
        {
            lock (Connection)
            {
                Connection.Feed(peer, new(input, 0, received));
                if (Connection.TryRead(peer, out Message? message))
                {
                    return message;
                }
            }
            received = await stream.ReadAsync(input, cancellation).ConfigureAwait(false);
        }
        while (received > 0);
        return Connection.Pending(peer) == 0
            ? null
            : throw new EndOfStreamException("The connection ended within a message.");
    }

    /// <summary>Sends a message.</summary>
    /// <exception cref="WireException">A value does not fit the layout, and nothing was sent.</exception>
    public ValueTask WriteAsync(Message message, CancellationToken cancellation = default)
    {
        lock (Connection)
        {
            output.ResetWrittenCount();
            Connection.Write(side, message, output);
        }
        return stream.WriteAsync(output.WrittenMemory, cancellation);
    }
}
