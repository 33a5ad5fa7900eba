namespace Retrowire.Wire;

using System;
using System.Collections.Generic;

/// <summary>One end of a connection, or both.</summary>
[Flags]
public enum Side : byte
{
    Client = 1,
    Server = 2,
    Both = Client | Server,
}

/// <summary>
/// What a codec must know besides the bytes. The default serves any message whose bytes do not
/// depend on who sends it, in the newest layout.
/// </summary>
/// <param name="From">The sender. It is needed to tell a message by its id.</param>
/// <param name="Version">The client's version. The default is the newest.</param>
/// <param name="State">The sender's state, in a protocol that has states. The default is the first.</param>
/// <param name="Session">What earlier messages have told.</param>
public readonly record struct Context(
    Side From, WireVersion Version = default, ConnectionState State = default, Session? Session = null);

/// <summary>The values that one connection's messages leave for later ones.</summary>
public sealed class Session
{
    // Keys have 16 bits, which bounds what a peer can make us remember.
    private readonly Dictionary<(string Table, ushort Key), long> values = [];

    public void Remember(string table, ushort key, long value) => values[(table, key)] = value;

    public long? Recall(string table, ushort key) => values.TryGetValue((table, key), out long value) ? value : null;
}
