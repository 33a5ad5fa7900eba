// Package raknet is RakNet 3.25, the reliable UDP transport of LEGO Universe.
// It is not the later dialect that Minecraft speaks.
//
// [Listen], [Listener.Accept] and [Dial] work in the manner of package net, but
// a [Conn] carries whole messages, measured in bits. An [Observer] reads the
// messages of a connection between others, as in a capture.
package raknet
