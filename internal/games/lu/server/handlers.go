package server

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A handler is what the server does about one of the client's messages that is not for the world.
// An error from run is logged, and the connection stays.
type handler struct {
	name    string // the message's
	ignored string // why nothing is done, if so
	stages  stage
	run     func(*connection, wire.Message) error
}

func handle[M wire.Message](stages stage, run func(*connection, M) error) handler {
	var kind M
	return handler{name: kind.WireInfo().Name, stages: stages, run: func(c *connection, m wire.Message) error {
		if m, ok := m.(lu.GameMessage); ok && m.GetSubject() != c.presence.id {
			return fmt.Errorf("its subject, %d, is not the sender's to address", m.GetSubject())
		}
		return run(c, m.(M))
	}}
}

func ignore(reason, names string) (rows []handler) {
	for name := range strings.FieldsSeq(names) {
		rows = append(rows, handler{name: name, ignored: reason})
	}
	return rows
}

// newHandlerTable has every message that a client can send and the world does not take, by name.
func newHandlerTable() map[string]handler {
	table := make(map[string]handler)
	for _, h := range slices.Concat(handled(), companyHandlers(), ignored()) {
		table[h.name] = h
	}
	return table
}

func handled() []handler {
	return []handler{
		handle(loggingIn|arriving|validated, (*connection).handshake),
		handle(loggingIn, (*connection).logIn),
		handle(arriving, (*connection).validate),

		handle(validated, (*connection).backToSelection),
		handle(selecting, (*connection).createCharacter),
		handle(selecting, (*connection).renameCharacter),
		handle(selecting, (*connection).deleteCharacter),
		handle(selecting, (*connection).chooseCharacter),

		handle(loading, (*connection).enterZone),

		handle(validated, (*connection).checkString),
		handle(validated, (*connection).tellChatMode),
		handle(validated, (*connection).tellWhisperMode),
		handle(playing, (*connection).say),
		handle(playing, (*connection).whisper),
		handle(playing, (*connection).runCommand),
		handle(playing, (*connection).reportBug),

		handle(playing, (*connection).createGuild),
		handle(playing, (*connection).inviteToGuild),
		handle(playing, (*connection).answerGuild),
		handle(playing, (*connection).leaveGuild),
		handle(playing, (*connection).listGuild),
	}
}

func ignored() []handler {
	return slices.Concat(
		ignore("it only informs", `ReadyForUpdates VerifyAck ZoneSummaryDismissed SetEmotesEnabled CinematicUpdate
			CelebrationCompleted ToggleSendingPositionUpdates UGCDownloadFailed SelectSkill CasterDead ServerCancelMoveSkill
			SetIgnoreProjectileCollision SetConsumableItem SetMissionTypeState BuildModeSet BuildExitConfirmation
			ModularAssemblyNIFCompleted`),
		ignore("only a world server may send it, to a chat server", `GeneralChatMessage PrivateChatMessage
			ChatGuildCreate ChatGuildInvite ChatGuildInviteResponse ChatGuildLeave ChatGuildKick ChatGuildGetAll
			ChatGuildSetRank ChatGuildDisband`),
		ignore("the zone decides how far a player sees", `ModifyGhostingDistance`),
		ignore("closing a window changes nothing", `ServerTerminateInteraction MissionDialogueCancelled`),
		ignore("no script that is run waits for it",
			`UsedInformationPlaque MessageBoxRespond ChoiceBoxRespond BounceNotification`),
		ignore("there is no vault", `MoveInventoryBatch RequestMoveItemBetweenInventoryTypes`),
		ignore("packages cannot be opened", `UseNonEquipmentItem`),
		ignore("there are no trials and no help desk", `RequestFreeTrialRefresh Top5IssuesRequest`),
		ignore("there are no mounts", `AcknowledgePossession DismountComplete`),
		ignore("there are no rails",
			`CancelRailMovement ClientRailMovementReady PlayerRailArrivedNotification RequestRailActivatorState`),
		ignore("there are no activities", `RequestActivityEnter RequestActivityExit ShootingGalleryFire
			UpdateShootingGalleryRotation ActivityStateChangeRequest MatchRequest`),
		ignore("there are no races", `RacingClientReady RacingPlayerInfoResetFinished VehicleSetWheelLockState
			VehicleNotifyServerAddPassiveBoostAction VehicleNotifyServerRemovePassiveBoostAction
			VehicleNotifyHitImaginationServer`),
		ignore("there are no pets", `StartServerPetMinigameTimer NotifyTamingBuildSuccess PetTamingMinigameResult
			ClientExitTamingMinigame RequestSetPetName CommandPet NotifyPet DespawnPet`),
		ignore("only rockets can be built", `ModuleAssemblyQueryData ActivateBrickMode SetBBBAutosave BBBLoadItemRequest
			BBBSaveRequest BBBResetMetadataSourceItem FetchModelMetadataRequest`),
		ignore("there are no properties", `ControlBehaviors ResetPropertyBehaviors QueryPropertyData GetHotPropertyData
			PropertyEntranceSync EnterProperty1 PropertyEditorBegin PropertyEditorEnd PropertyContentsFromClient
			PlacePropertyModel UpdateModelFromClient DeleteModelFromClient UpdatePropertyPerformanceCost
			ZonePropertyModelRotated ZonePropertyModelRemovedWhileEquipped ZonePropertyModelEquipped
			UpdatePropertyOrModelForFilterCheck PropertyModerationAction`),
	)
}
