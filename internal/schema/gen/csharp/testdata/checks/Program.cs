using System.Text.Json;

switch (args)
{
    case ["corpus", string name, string path]:
        RunCorpus(name, path);
        break;
    case ["usage"]:
        await Checks.Usage.Run();
        break;
    case ["baselines"]:
        Checks.Benchmark.CheckBaselines();
        break;
    case ["benchmark"]:
        Checks.Benchmark.Run();
        break;
    default:
        throw new ArgumentException($"There is no check {string.Join(' ', args)}.");
}

// It prints the first few cases that fail, and then how many have passed.
static void RunCorpus(string name, string path)
{
    var check = Type.GetType($"Runners.{name}.Runner")!.GetMethod("Check")!.CreateDelegate<Action<JsonElement>>();
    (int passed, int failed) = (0, 0);
    foreach (string line in File.ReadLines(path))
    {
        try
        {
            using var parsed = JsonDocument.Parse(line, new() { MaxDepth = 256 });
            check(parsed.RootElement);
            passed++;
        }
        catch (Exception e) when (++failed <= 5)
        {
            Console.WriteLine(e is InvalidOperationException ? e.Message : e);
            Console.WriteLine($"    {line[..Math.Min(line.Length, 800)]}");
        }
        catch (Exception)
        {
            // It is missing from the count.
        }
    }
    Console.WriteLine($"{passed} passed");
}
