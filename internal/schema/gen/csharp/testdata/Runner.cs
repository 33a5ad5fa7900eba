// Holds one generated protocol to its corpus. The test makes a copy for each, with its namespace put in.
namespace Runners.Generated;

using System.Buffers;
using System.Text.Json;
using global::Generated.Wire;
using Protocol = global::Generated.Protocol;

public static class Runner
{
    /// <summary>Throws if the codec does not do what one line says.</summary>
    public static void Check(JsonElement line)
    {
        WireVersion version = Text(line, "client_version") is { } text ? WireVersion.Parse(text) : default;
        if (Text(line, "case") == "stream")
        {
            CheckStream(line, new Connection { Version = version });
            return;
        }
        var context = new Context(Sender(line), version, StateOf(line));
        byte[] bytes = Convert.FromHexString(Text(line, "hex")!);
        if (line.TryGetProperty("frame_size", out JsonElement size))
        {
            Equal(size.ToString(), FrameSize(bytes, context), "the frame size");
        }
        Protocol.TryDecode(bytes, context, out Message? message, out WireException? error);
        CheckOutcome(line, message, error, context);
    }

    private static string FrameSize(byte[] bytes, Context context)
    {
        try
        {
            int size = Protocol.FrameSize(bytes, context);
            return size < 0 ? "unknown" : size.ToString();
        }
        catch (InvalidDataException)
        {
            return "malformed";
        }
    }

    private static void CheckStream(JsonElement line, Connection connection)
    {
        var written = new List<(Side From, Message Message, JsonElement Expected)>();
        bool isWritable = true;
        foreach (JsonElement chunk in line.GetProperty("chunks").EnumerateArray())
        {
            Side from = Sender(chunk);
            connection.Feed(from, Convert.FromHexString(Text(chunk, "hex")!));
            foreach (JsonElement expected in chunk.GetProperty("messages").EnumerateArray())
            {
                (Message? message, Exception? error) = Next(connection, from);
                Equal(true, message is not null || error is WireException, $"a message's arrival ({error?.Message})");
                CheckOutcome(expected, message, error as WireException, new Context(from, connection.Version));
                isWritable &= Text(expected, "encoded") == Text(expected, "hex");
                if (isWritable)
                {
                    written.Add((from, message!, expected));
                }
            }
            (Message? extra, Exception? lost) = Next(connection, from);
            Equal(null, extra?.WireInfo.Name, "the message after the last");
            Type? end = chunk.TryGetProperty("lost", out _) ? typeof(InvalidDataException) : null;
            Equal(end, lost?.GetType(), "the end");
        }
        CheckWriting(written, connection.Version);
    }

    // A connection that writes the messages must go through the same states and compression.
    private static void CheckWriting(List<(Side, Message, JsonElement)> messages, WireVersion version)
    {
        var (writer, reader) = (new Connection { Version = version }, new Connection { Version = version });
        foreach ((Side from, Message message, JsonElement expected) in messages)
        {
            var output = new ArrayBufferWriter<byte>();
            writer.Write(from, message, output);
            reader.Feed(from, output.WrittenSpan);
            Equal(true, reader.TryRead(from, out Message? copy), "the arrival of a written message");
            Compare(expected.GetProperty("value"), copy, "the written message");
            Equal(reader.ContextOf(from).State, writer.ContextOf(from).State, "the writer's state");
        }
    }

    private static (Message?, Exception?) Next(Connection connection, Side from)
    {
        try
        {
            return (connection.TryRead(from, out Message? message) ? message : null, null);
        }
        catch (Exception e) when (e is WireException or InvalidDataException)
        {
            return (null, e);
        }
    }

    private static void CheckOutcome(JsonElement expected, Message? message, WireException? error, Context context)
    {
        if (expected.TryGetProperty("error", out JsonElement failure))
        {
            string? kind = error?.Kind switch
            {
                ErrorKind.CutShort => "short",
                ErrorKind.TooLong => "too_long",
                var other => other?.ToString().ToLowerInvariant(),
            };
            string want = $"{Text(failure, "kind")} in {Text(failure, "path")} at bit {Text(failure, "bit")}";
            Equal(want, $"{kind} in {error?.Path} at bit {error?.Bit}", "the error");
        }
        else if (expected.TryGetProperty("value", out JsonElement value))
        {
            Compare(value, message ?? throw error!, "the message");
            CheckEncoding(expected, message, context);
        }
    }

    private static void CheckEncoding(JsonElement expected, Message message, Context context)
    {
        var output = new ArrayBufferWriter<byte>(1);
        try
        {
            message.Encode(output, context);
        }
        catch (WireException) when (expected.TryGetProperty("unwritable", out _))
        {
            Equal(0, output.WrittenCount, "the output after a failure");
            return;
        }
        catch (WireException) when (Text(expected, "encoded") is null)
        {
            return; // Another compressor's bytes may not fit their length field.
        }
        Equal(false, expected.TryGetProperty("unwritable", out _), "a refusal to write");
        if (Text(expected, "encoded") is not { } encoded)
        {
            Message copy = Protocol.Decode(output.WrittenSpan, context with { State = StateOf(expected) });
            Compare(expected.GetProperty("value"), copy, "its copy");
            return;
        }
        Equal(encoded, Hex(output.WrittenSpan), "the encoding");

        // The span is dirty, as a pooled one would be. TryEncode also takes the general way for every message.
        byte[] span = [.. Enumerable.Repeat((byte)0xa5, output.WrittenCount)];
        output.ResetWrittenCount();
        output.GetSpan(span.Length + 256).Fill(0xa5);
        message.TryEncode(span, out _, context);
        long allocated = GC.GetAllocatedBytesForCurrentThread();
        message.Encode(output, context);
        allocated = GC.GetAllocatedBytesForCurrentThread() - allocated;
        Equal(encoded, Hex(span), "the encoding in a span");
        Equal(encoded, Hex(output.WrittenSpan), "the encoding in a used buffer");
        Equal(0, allocated, "what encoding allocates");
    }

    private static void Compare(JsonElement expected, object? actual, string path)
    {
        switch (actual)
        {
            case Message message:
                Equal(Text(expected, "message"), message.WireInfo.Name, path);
                CompareFields(expected.GetProperty("fields"), message, path);
                break;
            case Array list when expected.ValueKind == JsonValueKind.Array:
                Equal(expected.GetArrayLength(), list.Length, $"the length of {path}");
                foreach ((JsonElement item, int i) in expected.EnumerateArray().Select((item, i) => (item, i)))
                {
                    Compare(item, list.GetValue(i), $"{path}[{i}]");
                }
                break;
            case not null when expected.ValueKind == JsonValueKind.Object:
                CompareFields(expected, actual, path);
                break;
            case float or double:
                double number = double.Parse(expected.ToString(), System.Globalization.CultureInfo.InvariantCulture);
                Equal(number, Convert.ToDouble(actual), path);
                break;
            default:
                Equal(expected.ValueKind == JsonValueKind.Null ? null : expected.ToString(), Spell(actual), path);
                break;
        }
    }

    private static void CompareFields(JsonElement fields, object actual, string path)
    {
        foreach (JsonProperty field in fields.EnumerateObject())
        {
            string name = string.Concat(field.Name.Split('_', StringSplitOptions.RemoveEmptyEntries)
                .Select(word => char.ToUpperInvariant(word[0]) + word[1..]));
            var own = actual.GetType().GetProperties().Where(p => p.CanWrite).ToDictionary(p => p.Name);
            var property = own.GetValueOrDefault(name) ?? own[name + "Value"];
            Compare(field.Value, property.GetValue(actual), $"{path}.{field.Name}");
        }
    }

    private static string? Spell(object? value) => value switch
    {
        byte[] bytes => Hex(bytes),
        Extern plain => Hex(plain.Data),
        BitString bits => Hex(bits.Data.Span) + (bits.Length % 8 == 0 ? "" : $"/{bits.Length}"),
        Enum named => named.ToString("D"),
        _ => value?.ToString(),
    };

    private static string Hex(ReadOnlySpan<byte> bytes) => Convert.ToHexString(bytes).ToLowerInvariant();

    private static string? Text(JsonElement e, string key) =>
        e.TryGetProperty(key, out var value) ? value.ToString() : null;

    private static Side Sender(JsonElement e) => Enum.Parse<Side>(Text(e, "from")!, ignoreCase: true);

    private static ConnectionState StateOf(JsonElement e) =>
        Enum.Parse<ConnectionState>(Text(e, "state") ?? "0", ignoreCase: true);

    private static void Equal<T>(T expected, T actual, string what)
    {
        if (!EqualityComparer<T>.Default.Equals(expected, actual))
        {
            throw new InvalidOperationException($"{what} is {actual}, and should be {expected}");
        }
    }
}
