package transport

import "golang.org/x/sys/windows"

// Package syscall has an EADDRINUSE here too, but Windows never returns it.
const errAddressInUse = windows.WSAEADDRINUSE
