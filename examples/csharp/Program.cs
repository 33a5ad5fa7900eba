// Logs in to an Ultima Online login server, and prints its list of shards.
using System.Net.Sockets;
using Uo;
using Uo.Wire;

if (args is not [string address, string account, string password]
    || !Uri.TryCreate($"uo://{address}", UriKind.Absolute, out Uri? server))
{
    Console.Error.WriteLine("Usage: ShardList HOST[:PORT] ACCOUNT PASSWORD");
    return 2;
}

try
{
    using var patience = new CancellationTokenSource(TimeSpan.FromSeconds(30));
    using var socket = new TcpClient();
    await socket.ConnectAsync(server.IdnHost, server.Port < 0 ? Protocol.DefaultPort : server.Port, patience.Token);

    var stream = new MessageStream(socket.GetStream(), Side.Client);
    stream.Connection.Version = new WireVersion(7, 0, 95);
    await stream.WriteAsync(new LoginServerSeed { Seed = 1, Major = 7, Revision = 95 }, patience.Token);
    await stream.WriteAsync(new AccountLogin { Account = account, Password = password }, patience.Token);

    while (await stream.ReadAsync(patience.Token) is { } message)
    {
        switch (message)
        {
            case AccountLoginAck list:
                foreach (Shard shard in list.Shards)
                {
                    Console.WriteLine($"{shard.Index}: {shard.Name} at {shard.Address}, {shard.PercentFull}% full");
                }
                return 0;
            case AccountLoginRejected refusal:
                Console.Error.WriteLine($"The shard refused the login: {refusal.Reason}.");
                return 1;
        }
    }
    Console.Error.WriteLine("The shard closed the connection.");
}
catch (Exception e) when (e is SocketException or IOException or InvalidDataException or WireException)
{
    Console.Error.WriteLine(e.Message);
}
catch (OperationCanceledException)
{
    Console.Error.WriteLine("The shard did not answer.");
}
return 1;
