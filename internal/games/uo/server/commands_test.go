package server

import (
	"fmt"
	"testing"
)

func TestAdminCommands(t *testing.T) {
	s := start(t)
	root, ann := s.meet()
	for _, c := range [][3]string{
		{"[push Ann East", "Pushed Ann east.", "97 02"},
		{`[push "ann" NW`, "Pushed Ann northwest.", "97 07"},
		{"[SPEED ann mounted", "mounted", "bf 0006 0026 01"},
		{"[speed ann 0", "normal", "bf 0006 0026 00"},
		{"[broadcast mind  the gap", "Root: mind the gap", "ae ~" + utf16z("Root: mind the gap")},
		{"[push Bob east", "Bob is not in the world", ""},
		{"[push Ann up", "up is none of north, northeast", ""},
		{"[speed", "Usage: [speed (PLAYER) MODE", ""},
		{"[kick", "Usage", ""},
		{"[go 7168 0", "Felucca runs from 0 0 to 7167 4095", ""},
		{"[go -1,5", "Felucca runs from", ""},
		{"[go 5,", "Usage", ""},
		{"[go 5, 5, 128", "heights", ""},
		{"[go 5 5 0 malas", "no files", ""},
		{"[go Atlantis", "none of Britain, Yew", ""},
		{"[dance", "no command [dance", ""},
	} {
		root.say("00", c[0])
		root.expectSystem(c[1])
		if c[2] != "" {
			ann.expect("%s", c[2])
		}
		ann.expectNothing()
	}

	root.say("00", "[notoriety Ann criminal")
	root.expect("77 %s 0190 %s 0a 04 83ea 00 04", ann.serial, britain) // The push moved nobody.
	root.expectSystem("criminal")
	ann.expect("77 %s ~ 04", ann.serial)
	ann.send("02 02 00 00*4")
	ann.expect("22 00 04")
	root.expect("77 ~")

	root.say("00", "[go skara brae")
	root.expect("1d %s", ann.serial)
	root.expect("20 %s 0190 00 83ea 00 026a 08ba 0000 04 00", root.serial)
	root.expect("78 ~")
	ann.expect("1d %s", root.serial)
	root.say("00", "[who")
	root.expectSystem("Ann at 1496 1628 10, Felucca")
	root.expectSystem("Root at 618 2234 0, Felucca")
	root.expectSystem("2 of 2")
	root.say("00", "[help")
	for _, name := range []string{"help", "where", "stuck", "who", "go", "add"} {
		root.expectSystem("[" + name)
	}
	root.drain()

	root.command("[go ann")
	ann.expect("78 ???? %s 0190 %s ~", root.serial, britain)
	ann.say("00", "[kick Root")
	ann.expectSystem("Only an admin")
	root.expectNothing()
	root.command("[kick Ann")
	ann.expectSystem("An admin has disconnected you.")
	ann.expectClose()

	entries, err := s.env.Accounts.Log(t.Context(), 2)
	check(t, err)
	got := fmt.Sprint(entries[0].Action, "|", entries[1].Admin, "|", entries[1].Action, "|", entries[1].Detail)
	if got != "uo go|Root|uo kick|Ann" {
		t.Errorf("the admins' log ends with %s", got)
	}
}
