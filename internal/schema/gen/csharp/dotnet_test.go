package csharp_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/gen/csharp"
	"github.com/retrowire/retrowire/internal/schema/gen/gentest"
	"github.com/retrowire/retrowire/internal/testutil"
)

// A project is a folder in which dotnet runs.
type project struct{ dotnet, dir, home string }

// newProject copies a folder of sources. It skips the test where a build is not worth its time.
func newProject(t testing.TB, sources string) project {
	t.Helper()
	info, _ := debug.ReadBuildInfo()
	if testing.Short() || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("skipped, since building C# is slow, and the race detector does not see into it")
	}
	p := project{testutil.FindProgram(t, "dotnet"), t.TempDir(), t.TempDir()}
	if err := os.CopyFS(p.dir, os.DirFS(sources)); err != nil {
		t.Fatal(err)
	}
	// With no source of packages, a build that needed one would fail rather than download it.
	p.write(t, "nuget.config", "<configuration><packageSources><clear /></packageSources></configuration>")
	return p
}

func (p project) write(t testing.TB, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// generate adds a protocol, and returns its namespace, which is also its folder.
func (p project) generate(t testing.TB, protocol *schema.Protocol, namespace string) string {
	t.Helper()
	files, err := csharp.Files(protocol, namespace)
	if err != nil {
		t.Fatal(err)
	}
	namespace = strings.TrimSuffix(files[0].Name, ".csproj")
	if err := gen.Save(filepath.Join(p.dir, namespace), files); err != nil {
		t.Fatal(err)
	}
	return namespace
}

func (p project) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, p.dotnet, args...)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "DOTNET_CLI_HOME="+p.home, "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1",
		"DOTNET_GENERATE_ASPNET_CERTIFICATE=false", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true",
		"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
	if args[0] == "build" { // The compiler is done before tuning itself would pay.
		cmd.Env = append(cmd.Env, "DOTNET_TieredPGO=0", "DOTNET_gcServer=0", "DOTNET_EnableWriteXorExecute=0")
	}
	output, err := cmd.CombinedOutput()
	return strings.ReplaceAll(string(output), "\r\n", "\n"), err
}

func (p project) mustRun(t testing.TB, args ...string) string {
	t.Helper()
	output, err := p.run(t.Context(), args...)
	if err != nil {
		t.Fatalf("dotnet %s: %v\n%s", strings.Join(args, " "), err, strings.ReplaceAll(output, p.dir, "."))
	}
	return output
}

// build compiles the project into the folder out, and leaves no server running.
func (p project) build(t testing.TB) {
	t.Helper()
	p.mustRun(t, "build", "--configuration=Release", "--output=out", "--disable-build-servers", "-maxCpuCount:1",
		"-consoleLoggerParameters:NoSummary")
}

// buildChecks builds every schema into one program, since most of a build's time is its start. It
// returns the codecs by their namespaces.
func buildChecks(t testing.TB) (project, map[string]*dynamic.Codec) {
	t.Helper()
	p := newProject(t, "testdata/checks")
	runner, err := os.ReadFile("testdata/Runner.cs")
	if err != nil {
		t.Fatal(err)
	}
	awkward, codecs := gentest.Load(t, "testdata/awkward.wire"), map[string]*dynamic.Codec{}
	for _, codec := range append(gentest.Codecs(t), awkward) {
		namespace := p.generate(t, codec.Protocol, "")
		p.write(t, namespace+"Runner.cs", strings.ReplaceAll(string(runner), "Generated", namespace))
		codecs[namespace] = codec
	}
	p.generate(t, awkward.Protocol, "Acme.Plugged")
	p.build(t)
	return p, codecs
}
