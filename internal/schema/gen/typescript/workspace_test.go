package typescript_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/gen/gentest"
	"github.com/retrowire/retrowire/internal/schema/gen/typescript"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A workspace is a user's project, which borrows the compiler and the packages of web/.
type workspace struct {
	t   testing.TB
	dir string
}

func newWorkspace(t testing.TB) workspace {
	t.Helper()
	testutil.SkipIfShort(t)
	testutil.FindProgram(t, "node")
	modules, _ := filepath.Abs(filepath.Join(gentest.Root, "web", "node_modules"))
	if _, err := os.Stat(filepath.Join(modules, "fflate")); err != nil {
		testutil.Missing(t, "web/node_modules (run npm ci in web)")
	}
	w := workspace{t, t.TempDir()}
	w.check(os.Symlink(modules, w.path("node_modules")))
	w.check(os.CopyFS(w.dir, os.DirFS("testdata")))
	return w
}

func (w workspace) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) write(name, text string) { w.check(os.WriteFile(w.path(name), []byte(text), 0o600)) }

// generate writes a protocol's code into a folder of its name.
func (w workspace) generate(p *schema.Protocol) {
	w.t.Helper()
	files, err := typescript.Files(p)
	w.check(err)
	w.check(gen.Save(w.path(p.Name), files))
}

func (w workspace) run(program string, args ...string) string {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), program, args...)
	cmd.Dir = w.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// typeCheck compiles the workspace with the strict options of testdata/tsconfig.json.
func (w workspace) typeCheck() { w.run(w.path("node_modules/.bin/tsc")) }

// bundle turns NAME.ts and all that it imports into NAME.mjs.
func (w workspace) bundle(name, platform string) string {
	w.t.Helper()
	w.run(w.path("node_modules/.bin/esbuild"), name+".ts", "--bundle", "--format=esm", "--platform="+platform,
		"--outfile="+name+".mjs", "--log-level=error")
	return name + ".mjs"
}
