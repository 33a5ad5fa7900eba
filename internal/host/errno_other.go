//go:build !windows

package host

import "syscall"

const errAddressInUse = syscall.EADDRINUSE
