package world

import (
	"fmt"
	"strconv"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// This file has the scripts that stand in many zones.

const (
	touchRadius = 20
	// plaqueFlags is where the flags for reading plaques begin.
	plaqueFlags = 10_000
)

// killOnEntry returns the script of a volume that kills in that way.
func killOnEntry(cause lu.DeathCause) *script {
	return &script{enter: func(p *Player, volume *object) {
		how := cause
		how.Killer = volume.id
		p.die(how)
	}}
}

// touchMission returns the mission that is finished by coming near the object, or 0.
func (t *template) touchMission() int32 { return t.config.Int("TouchCompleteID", 0) }

func finishByTouch(p *Player, o *object) {
	_ = p.finishTasks(o.touchMission()) // Most who pass by are not on that mission.
}

func startPushing(in *instance, volume *object) {
	c := volume.config
	if c.Has("ForceAmt") {
		direction := lu.Vec3{X: c.Float("ForceX", 0), Y: c.Float("ForceY", 0), Z: c.Float("ForceZ", 0)}
		in.setForce(volume,
			lu.Force{Kind: lu.ForceKindPush, Amount: c.Float("ForceAmt", 0), Direction: wire.Some(direction)})
	}
}

// useBinoculars sets the flag whose digits are the zone's first two, and then the object's number.
func useBinoculars(p *Player, o *object) error {
	flag, err := strconv.ParseInt(fmt.Sprint(p.Place.Map/100)+o.config.Text("number"), 10, 32)
	if err != nil || o.config.Text("number") == "" {
		return fmt.Errorf("the binoculars %d have no number", o.id)
	}
	return p.achieveAt(o, int32(flag))
}

func readPlaque(p *Player, o *object) error {
	if flag := o.config.Int("altFlagID", 0); flag > 0 {
		return p.achieveAt(o, flag)
	}
	story := o.config.Text("storyText")
	if number, err := strconv.ParseUint(story[max(len(story)-2, 0):], 10, 8); err == nil {
		return p.achieveAt(o, plaqueFlags+int32(p.Place.Map)+int32(number))
	}
	return nil // Not every plaque counts for an achievement.
}

// achieveAt sets a flag, and has the object show that if the flag is new.
func (p *Player) achieveAt(o *object, flag int32) error {
	if p.hasFlag(flag) {
		return nil
	}
	if err := p.setFlag(flag, true); err != nil {
		return err
	}
	m := lu.NewFireEventClientSide()
	m.Subject, m.Args, m.Sender = o.id, "achieve", p.ID
	p.send(m)
	return nil
}

func openMailbox(p *Player, _ *object) error {
	p.tellInterface("pushGameState", wire.Field{Name: "state", Value: "Mail"})
	return nil
}

func closeMailbox(p *Player, mailbox *object, m *lu.FireEventServerSide) error {
	if m.Args == "toggleMail" {
		p.tellInterface("ToggleMail", wire.Field{Name: "visible", Value: false})
		p.endInteraction(mailbox)
	}
	return nil
}

// tellInterface sends the client's windows a message.
func (p *Player) tellInterface(message string, arguments ...wire.Field) {
	args := &lu.AMF3Array{Named: arguments}
	p.tell(&lu.UIMessageServerToSingleClient{MessageName: message, Args: lu.AMF3{Value: args}})
}
