//go:build !windows

package rule

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand gives the command a process group of its own. Ctrl-C then reaches only the proxy,
// and the end of the context kills the shell's children too.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	process := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	return process
}
