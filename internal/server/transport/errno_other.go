//go:build !windows

package transport

import "syscall"

const (
	errAddressInUse = syscall.EADDRINUSE
	errAccessDenied = syscall.EACCES
)
