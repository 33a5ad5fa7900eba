package world

import (
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

// A script stands in for one of the Lua scripts of the game's own server, which the client's
// files name but do not hold. Any of its hooks may be nil.
type script struct {
	start   func(in *instance, o *object)
	use     func(p *Player, o *object) error
	enter   func(p *Player, o *object)
	smashed func(in *instance, o *object, by *Player) // by may be nil
	built   func(in *instance, o *object)
	// event takes one from a trigger, and clientEvent one that a client has sent.
	event       func(in *instance, o *object, name string)
	clientEvent func(p *Player, o *object, m *lu.FireEventServerSide) error
	// These two run within the transaction in which a mission begins or ends at the object.
	accepted func(p *Player, mission int32)
	handedIn func(p *Player, mission int32) error

	radius  float32 // within which enter is called, if the object has no shape of its own
	faction int32   // takes the place of the database's, unless it is 0
	isLift  bool    // Its platform waits until the script sends it off.
}

// The ids of two scripts that other code asks about.
const crateScript, mechScript = 791, 815

// These two do nothing. They differ only in what a zone's report says of them.
var noScript, unknownScript script

// A scriptTable finds a script by its row in the database, or by its file's name in upper
// case. Many names in the last client's database are blanked, so the id comes first.
type scriptTable struct {
	byID   map[int32]*script
	byName map[string]*script
}

func newScriptTable() scriptTable {
	deathTrigger := killOnEntry(lu.DeathCause{KillType: lu.KillTypeSilent})
	forceVolume := &script{start: startPushing}
	binoculars := &script{use: useBinoculars}
	return scriptTable{
		byID: map[int32]*script{
			313:         deathTrigger,
			625:         {handedIn: bobGivesImagination},
			crateScript: {smashed: dropImagination},
			mechScript:  {faction: maelstromFaction, smashed: leaveTurret},
			952:         binoculars,
			975:         binoculars,
			1002:        binoculars,
			1021:        binoculars,
			1054:        {use: readPlaque},
			1088:        {use: openMailbox, clientEvent: closeMailbox},
			1167:        {accepted: showSamples, handedIn: takeBackVacuum},
			1582:        {clientEvent: vacuumSample},
			1586:        {use: freeCagedBricks},
			1717:        forceVolume,
			1718:        forceVolume,
			1719:        forceVolume,
		},
		byName: map[string]*script{
			"L_ACT_PLAYER_DEATH_TRIGGER":      deathTrigger,
			"L_AG_SHIP_PLAYER_DEATH_TRIGGER":  killOnEntry(lu.DeathCause{DeathType: "electro-shock-death"}),
			"L_TOUCH_MISSION_UPDATE_SERVER":   {enter: finishByTouch, radius: touchRadius},
			"L_FORCE_VOLUME_SERVER":           forceVolume,
			"L_AG_FANS":                       {event: switchFan, smashed: breakFan},
			"L_AG_QB_ELEVATOR":                {built: raiseLift, isLift: true},
			"L_NS_GET_FACTION_MISSION_SERVER": {handedIn: joinFaction},
		},
	}
}

// scriptOf returns the script that an object's config names, or else that of its LOT.
func (w *World) scriptOf(lot lu.LOT, config level.Config) *script {
	file := config.Text("custom_script_server")
	if file == "" {
		row, _ := w.files.Script(lot)
		if found := w.scripts.byID[row.ID]; found != nil {
			return found
		}
		file = row.Name
	}
	if file == "" {
		return &noScript
	}
	name := strings.ToUpper(file[strings.LastIndexAny(file, `\/`)+1:])
	if found := w.scripts.byName[strings.TrimSuffix(name, ".LUA")]; found != nil {
		return found
	}
	return &unknownScript
}
