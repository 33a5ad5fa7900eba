package world

import (
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// Handle acts on a message from the player's client. If it refuses, it tells the player why.
func (p *Player) Handle(m wire.Message) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	if p.inPlay() {
		p.explain(p.handle(m))
	}
}

// explain tells the player of a refusal, if there is one.
func (p *Player) explain(err error) {
	if err != nil {
		p.tell("%v", err)
	}
}

// handle skips what a client sends by itself and expects no answer to, such as the size of its window.
func (p *Player) handle(m wire.Message) error {
	switch m := m.(type) {
	// Moving and looking.
	case *uo.MovementRequest:
		p.requestMove(*m)
	case *uo.NewStepRequest:
		if m.HasStep {
			p.requestMove(*m.Step.Request())
		}
	case *uo.NewMovementRequest:
		for _, s := range m.Steps {
			p.requestMove(*s.Step.Request())
		}
	case *uo.Resynchronize:
		p.resynchronize()
	case *uo.TimeSyncRequest:
		p.syncTime()
	case *uo.SetUpdateRange:
		p.send(&uo.ChangeUpdateRange{Range: sightRange})
	case *uo.MobileQuery:
		p.answerQuery(m)
	case *uo.LookRequest:
		p.look(m.Serial)
	case *uo.MobileNameRequest:
		if other := p.mobileInSight(m.Serial); other != nil {
			p.send(&uo.MobileName{Serial: other.serial, Name: other.name})
		}

	// Items.
	case *uo.UseRequest:
		return p.use(m.Serial)
	case *uo.LiftRequest:
		return p.lift(m)
	case *uo.DropRequest:
		return p.drop(m)
	case *uo.EquipRequest:
		return p.equip(m)
	case *uo.VendorBuyReply:
		return p.buy(m)
	case *uo.VendorSellReply:
		return p.sell(m)
	case *uo.TradeAccept:
		return p.acceptTrade(m)
	case *uo.TradeCancel:
		p.cancelTrade()

	// Fighting, magic and skills.
	case *uo.SetWarMode:
		p.setWarMode(m.WarMode)
	case *uo.AttackRequest:
		return p.requestAttack(m.Serial)
	case *uo.BandageTarget:
		return p.bandageAtOnce(m)
	case *uo.CastSpell:
		return p.castFromBook(int(m.Spell))
	case *uo.TargetedSpell:
		return p.castFromBook(int(m.Spell))
	case *uo.TextCommand:
		return p.runMacro(m)
	case *uo.ChangeSkillLock:
		p.lockSkill(m)
	case *uo.StatLockChange:
		p.lockStat(m)

	// Cursors, menus and windows.
	case *uo.TargetResponse:
		return p.answerCursor(m)
	case *uo.GumpResponse:
		return p.answerGump(m)
	case *uo.ContextMenuRequest:
		p.showContextMenu(m.Serial)
	case *uo.ContextMenuResponse:
		return p.answerContextMenu(m)
	case *uo.HelpRequest:
		p.showHelp()

	// Company.
	case *uo.UnicodeSpeech:
		return p.speak(speech{m.Type, m.Hue, m.Language, m.Text, m.Keywords})
	case *uo.ASCIISpeech:
		return p.speak(speech{kind: m.Type, hue: m.Hue, text: m.Text})
	case *uo.Animate:
		return p.animateByNumber(m.Action)
	case *uo.PartyAddMember:
		return p.beginInvitation(m.Serial)
	case *uo.PartyAccept:
		return p.acceptInvitation(m.Leader)
	case *uo.PartyDecline:
		p.declineInvitation()
	case *uo.PartyRemoveMember:
		return p.removeFromParty(m.Serial)
	case *uo.PartySpeech:
		return p.speakToParty(m.Text)
	case *uo.PartyPrivateMessage:
		return p.speakToMember(m.Serial, m.Text)
	case *uo.PartySetCanLoot:
		p.letPartyLoot(m.CanLoot)

	// What the client has a button or a macro for, and the shard has not.
	case *uo.GuildGumpRequest, *uo.QuestGumpRequest, *uo.OpenUOStore, *uo.ProfileRequest, *uo.ChatAction,
		*uo.RenameRequest, *uo.EquipMacro, *uo.UnequipMacro, *uo.EquipLastWeapon, *uo.ToggleFlying,
		*uo.DisarmRequest, *uo.StunRequest, *uo.SetWeaponAbility, *uo.TargetedSkillUse, *uo.TargetByResourceMacro,
		*uo.TradeOffer, *uo.RequestScrollWindow:
		return errNotHere
	}
	return nil
}

func (p *Player) runMacro(m *uo.TextCommand) error {
	switch m.Action {
	case uo.TextActionUseSkill:
		return p.useSkill(firstNumber(m.Text))
	case uo.TextActionCastFromBook, uo.TextActionCastSpell:
		return p.castFromBook(firstNumber(m.Text))
	case uo.TextActionUseScroll:
		return p.use(uo.Serial(firstNumber(m.Text)))
	case uo.TextActionOpenSpellbook:
		return p.openOwnSpellbook()
	case uo.TextActionOpenDoor:
		return p.openDoorAhead()
	case uo.TextActionAnimate:
		return p.gesture(m.Text)
	}
	return errNotHere
}

func (p *Player) syncTime() {
	if p.version.AtLeast(uo.VersionHighSeas) { // Before that the id is a poll.
		ticks := p.world.age().Milliseconds()
		p.send(&uo.TimeSyncResponse{Ticks: [3]int64{ticks, ticks, ticks}})
	}
}
