package rule

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand hands the command over as it was typed, since cmd has its own rules for quotes.
// In a process group of its own, it does not get the proxy's Ctrl-C.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	process := exec.CommandContext(ctx, "cmd")
	process.SysProcAttr = &syscall.SysProcAttr{
		CmdLine:       `cmd /s /c "` + command + `"`,
		CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP,
	}
	return process
}
