package csharp_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/gen/csharp"
	"github.com/retrowire/retrowire/internal/schema/gen/gentest"
)

const checks = "out/Checks.dll"

func TestGeneratedCode(t *testing.T) {
	t.Parallel()
	p, codecs := buildChecks(t)
	for namespace, codec := range codecs {
		t.Run("corpus of "+codec.Protocol.Name, func(t *testing.T) {
			t.Parallel()
			want := fmt.Sprintln(gentest.WriteCorpus(t, p.dir, codec), "passed")
			if got := p.mustRun(t, checks, "corpus", namespace, codec.Protocol.Name+".jsonl"); got != want {
				t.Errorf("%s\nwant %s", got, want)
			}
		})
	}
	t.Run("the runner sees differences", func(t *testing.T) {
		const right = `{"case":"whole","from":"server","frame_size":2,"hex":"8203",` +
			`"value":{"message":"AccountLoginRejected","fields":{"reason":3}},"encoded":"8203"}` + "\n"
		lines := right
		for _, change := range [][2]string{
			{`:2,`, `:3,`}, {`:3}`, `:4}`}, {`Rejected`, `Ack`}, {`"8203"}`, `"8204"}`},
			{`"encoded":"8203"`, `"unwritable":true`}, {`"value"`, `"error":{"kind":"short","path":"","bit":0},"no"`},
		} {
			lines += strings.Replace(right, change[0], change[1], 1)
		}
		p.write(t, "wrong.jsonl", lines)
		if got := p.mustRun(t, checks, "corpus", "Uo", "wrong.jsonl"); !strings.HasSuffix(got, "\n1 passed\n") {
			t.Errorf("only the first line is right, and the runner says:\n%s", got)
		}
	})
	t.Run("usage", func(t *testing.T) { p.mustRun(t, checks, "usage") })
	t.Run("baselines code the same bytes", func(t *testing.T) { p.mustRun(t, checks, "baselines") })
}

// The example refers to the generated project, so this also shows that such a folder builds by itself.
func TestExampleReadsTheShardList(t *testing.T) {
	t.Parallel()
	p := newProject(t, filepath.Join(gentest.Root, "examples/csharp"))
	for _, leftOver := range []string{"Uo", "bin", "obj"} { // from following the example's page
		if err := os.RemoveAll(filepath.Join(p.dir, leftOver)); err != nil {
			t.Fatal(err)
		}
	}
	p.generate(t, gentest.Load(t, filepath.Join(gentest.Root, "protocol/uo/uo.wire")).Protocol, "")
	p.build(t)

	address := startShard(t)
	got := p.mustRun(t, "out/ShardList.dll", address, "ann", "open-sesame")
	if want := "0: retrowire at 127.0.0.1"; !strings.HasPrefix(got, want) {
		t.Errorf("it printed %q, want %q", got, want)
	}
	got, err := p.run(t.Context(), "out/ShardList.dll", address, "ann", "wrong-password")
	if want := "The shard refused the login: BadPassword.\n"; err == nil || got != want {
		t.Errorf("it printed %q (%v), want %q and a failure", got, err, want)
	}
}

func startShard(t *testing.T) (address string) {
	server := app.New()
	server.Network.RandomPorts = true
	server.AccountOptions.OpenRegistration, server.AccountOptions.WeakHashes = true, true
	if err := server.Start(t.Context(), t.TempDir(), []string{"uo"}, slog.New(slog.DiscardHandler)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	for _, game := range server.Games {
		if endpoints := game.Endpoints(); len(endpoints) > 0 {
			address = endpoints[0].Address.String()
		}
	}
	return address
}

// BenchmarkCodec reports what the C# program has measured, which sets generated code beside
// hand-written code.
func BenchmarkCodec(b *testing.B) {
	p, _ := buildChecks(b)
	for line := range strings.Lines(p.mustRun(b, checks, "benchmark")) {
		var name string
		var nanoseconds, bytes float64
		if _, err := fmt.Sscan(line, &name, &nanoseconds, &bytes); err != nil {
			b.Fatalf("%q: %v", line, err)
		}
		b.Run(name, func(b *testing.B) {
			b.ReportMetric(nanoseconds, "ns/op")
			b.ReportMetric(bytes, "heap-B/op")
		})
	}
}

func load(t *testing.T, declarations string) *schema.Protocol {
	t.Helper()
	path := filepath.Join(t.TempDir(), "game.wire")
	const header = "protocol game { transport udp; port 9; endian big; framing datagram }\n" +
		"group Packet { tag id: u8 }\n"
	if err := os.WriteFile(path, []byte(header+declarations+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return gentest.Load(t, path).Protocol
}

func TestNamesThatClashAreErrors(t *testing.T) {
	for declarations, want := range map[string]string{
		"message Protocol = Packet(1) {}":               "the name Protocol, and so does the generated code",
		"message Encode = Packet(1) {}":                 "Encode needs the name Encode",
		"message M = Packet(1) { a_1: u8; a1: u8 }":     "a1 needs the name A1, and so does a_1",
		"message M = Packet(1) { m: u8; m_value: u8 }":  "m_value needs the name MValue, and so does m",
		"enum E: u8 { a_1 = 1, a1 = 2 }":                "a1 needs the name A1",
		"const frame_size = 1":                          "frame_size needs the name FrameSize",
		"struct S { has_a: u8; if remaining { a: u8 }}": "a needs the name HasA, and so does has_a",
	} {
		if _, err := csharp.Files(load(t, declarations), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", declarations, err, want)
		}
	}
}

// A program uses both namespaces, and would have to spell out a name that is in both.
func TestOurSchemasShareNoNameWithTheRunTime(t *testing.T) {
	publicType := regexp.MustCompile(`(?m)^public .*?(?:class|struct|enum) (\w+)`)
	for _, codec := range gentest.Codecs(t) {
		files, err := csharp.Files(codec.Protocol, "")
		if err != nil {
			t.Fatal(err)
		}
		seen := map[string]bool{}
		for _, file := range files {
			for _, match := range publicType.FindAllStringSubmatch(string(file.Content), -1) {
				name, inRunTime := match[1], strings.HasPrefix(file.Name, "Wire/")
				if before, ok := seen[name]; ok && before != inRunTime && name != "Protocol" {
					t.Errorf("%s has a type %s", codec.Protocol.Name, name)
				}
				seen[name] = inRunTime
			}
		}
	}
}

func TestANamespaceIsChecked(t *testing.T) {
	p := load(t, "")
	for _, namespace := range []string{"my-game", "a..b", "1st", "Acme.class", "Acme.System", "../up", "a;b"} {
		if _, err := csharp.Files(p, namespace); err == nil || !strings.Contains(err.Error(), "--package") {
			t.Errorf("%q: got %v", namespace, err)
		}
	}
}

func TestACommentStaysAComment(t *testing.T) {
	files, err := csharp.Files(load(t, "// a <b> & c\u2028d\u0085e\nmessage M = Packet(1) {}"), "")
	if err != nil {
		t.Fatal(err)
	}
	const want = "\n/// <summary>a &lt;b&gt; &amp; c d e</summary>\n"
	if !slices.ContainsFunc(files, func(f gen.File) bool { return strings.Contains(string(f.Content), want) }) {
		t.Errorf("no file has %q", want)
	}
}
