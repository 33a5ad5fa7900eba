package transport

import "golang.org/x/sys/windows"

// Package syscall has the usual names here too, but Windows' sockets never return those.
const (
	errAddressInUse = windows.WSAEADDRINUSE
	// errAccessDenied is for a port that is reserved, as by Hyper-V, or that another
	// program holds exclusively.
	errAccessDenied = windows.WSAEACCES
)
