package cli

import (
	"os"
	"runtime"
	"strings"
	"testing"
)

func TestTheProxySaysHowToGetAForbiddenPort(t *testing.T) {
	remedy := "--listen"
	if runtime.GOOS == "linux" {
		remedy = "sudo setcap"
	}
	got := adviseListen(os.NewSyscallError("bind", os.ErrPermission), "127.0.0.1:1001").Error()
	if !strings.Contains(got, "127.0.0.1:1001") || !strings.Contains(got, remedy) {
		t.Errorf("got %q", got)
	}
}
