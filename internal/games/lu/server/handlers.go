package server

import (
	"slices"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// A handler is what the server does about one of the client's messages. An error
// from run is logged, and the connection stays.
type handler struct {
	name    string // the message's
	ignored string // why nothing is done, if so
	stages  stage
	// toObjects lets a game message's subject be an object in the zone. Otherwise it
	// must be the sender's own player.
	toObjects bool
	run       func(*connection, wire.Message) error
}

func handle[M wire.Message](stages stage, run func(*connection, M) error) handler {
	var kind M
	return handler{name: kind.WireInfo().Name, stages: stages, run: func(c *connection, m wire.Message) error { return run(c, m.(M)) }}
}

func (h handler) alsoToObjects() handler {
	h.toObjects = true
	return h
}

func ignore(reason, names string) (rows []handler) {
	for name := range strings.FieldsSeq(names) {
		rows = append(rows, handler{name: name, ignored: reason})
	}
	return rows
}

// handlerTable has every message that a client can send, by name.
func handlerTable() map[string]handler {
	table := make(map[string]handler)
	for _, h := range slices.Concat(handled(), ignored()) {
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
		handle(playing, (*connection).playerLoaded),
		handle(playing, (*connection).move),

		handle(validated, (*connection).checkString),
		handle(validated, (*connection).tellChatMode),
		handle(validated, (*connection).tellWhisperMode),
		handle(playing, (*connection).say),
		handle(playing, (*connection).whisper),
		handle(playing, (*connection).emote),
		handle(playing, (*connection).obey),

		handle(playing, (*connection).setTooltip),
		handle(playing, (*connection).setFlag),
		handle(playing, (*connection).setRocket),
		handle(playing, (*connection).updateStatistic),
		handle(playing, (*connection).modifyZoneStatistic),
		handle(playing, (*connection).showLeaderboard).alsoToObjects(),
		handle(playing, (*connection).reportBug),
		handle(playing, (*connection).describeObject).alsoToObjects(),

		handle(playing, (*connection).equip),
		handle(playing, (*connection).unequip),
		handle(playing, (*connection).resyncEquipment),
		handle(playing, (*connection).moveItem),
		handle(playing, (*connection).discardItem),

		handle(playing, (*connection).pickUpCoins),
		handle(playing, (*connection).requestTrade),
		handle(playing, (*connection).updateTrade),
		handle(playing, (*connection).acceptTrade),
		handle(playing, (*connection).leaveTrade),

		handle(playing, (*connection).use),
		handle(playing, (*connection).tellStock).alsoToObjects(),
		handle(playing, (*connection).buy).alsoToObjects(),
		handle(playing, (*connection).sell).alsoToObjects(),
		handle(playing, (*connection).buyBack).alsoToObjects(),
		handle(playing, (*connection).offerLinkedMission).alsoToObjects(),
		handle(playing, (*connection).chooseReward).alsoToObjects(),
		handle(playing, (*connection).confirmMission).alsoToObjects(),
		handle(playing, (*connection).fireEvent).alsoToObjects(),

		handle(playing, (*connection).createGuild),
		handle(playing, (*connection).inviteToGuild),
		handle(playing, (*connection).answerGuild),
		handle(playing, (*connection).leaveGuild),
		handle(playing, (*connection).listGuild),

		handle(playing, (*connection).smashPlayer),
		handle(playing, (*connection).requestDeath),
		handle(playing, (*connection).resurrect),
	}
}

func ignored() []handler {
	return slices.Concat(
		ignore("it only informs", `ReadyForUpdates VerifyAck ZoneSummaryDismissed NotifyServerLevelProcessingComplete
			SetEmotesEnabled CinematicUpdate CelebrationCompleted ToggleSendingPositionUpdates UGCDownloadFailed`),
		ignore("only a world server may send it, to a chat server", `GeneralChatMessage PrivateChatMessage
			ChatGuildCreate ChatGuildInvite ChatGuildInviteResponse ChatGuildLeave ChatGuildKick ChatGuildGetAll
			ChatGuildSetRank ChatGuildDisband`),
		ignore("everyone in an instance is always in sight", `ToggleGhostReferenceOverride SetGhostReferencePosition ModifyGhostingDistance`),
		ignore("closing a window changes nothing", `ServerTerminateInteraction MissionDialogueCancelled`),
		ignore("the game's scripts are not run", `UsedInformationPlaque MessageBoxRespond ChoiceBoxRespond BounceNotification`),
		ignore("no vendor takes donations", `CancelDonationOnPlayer`),
		ignore("there are no collectibles and no achievements", `HasBeenCollected SetMissionTypeState`),
		ignore("there is no vault, and an item stays in its own bag", `MoveInventoryBatch MoveItemBetweenInventoryTypes
			RequestMoveItemBetweenInventoryTypes`),
		ignore("items have no effects", `UseNonEquipmentItem ClientItemConsumed SetConsumableItem`),
		ignore("no items are dropped, and there are no teams to tell", `PickupItem`),
		ignore("there are no teams", `RoutedGeneralChatMessage RoutedTeamInvite RoutedTeamInviteResponse RoutedTeamLeave RoutedTeamGetStatus
			RoutedTeamKick RoutedTeamSetLoot RoutedTeamSetLeader`),
		ignore("there are no lists of friends", `RoutedAddFriendRequest RoutedAddFriendResponse RoutedGetFriendsList
			RoutedAddIgnore RoutedGetIgnoreList RoutedRemoveFriend RoutedRemoveIgnore`),
		ignore("there is no mail", `MailCreateRequest MailListRequest MailContentCollectRequest MailDeleteRequest
			MailMarkAsReadRequest MailUnreadCountRequest`),
		ignore("there are no trials and no help desk", `RequestFreeTrialRefresh Top5IssuesRequest`),
		ignore("there are no platforms", `RequestPlatformResync`),
		ignore("there are no mounts", `AcknowledgePossession DismountComplete`),
		ignore("there are no rails", `CancelRailMovement ClientRailMovementReady PlayerRailArrivedNotification RequestRailActivatorState`),
		ignore("there are no quick builds", `RebuildCancel`),
		ignore("there are no activities", `RequestActivityEnter RequestActivityExit ShootingGalleryFire UpdateShootingGalleryRotation
			ActivityStateChangeRequest MatchRequest`),
		ignore("there are no races", `RacingClientReady RacingPlayerInfoResetFinished VehicleSetWheelLockState
			VehicleNotifyServerAddPassiveBoostAction VehicleNotifyServerRemovePassiveBoostAction VehicleNotifyHitImaginationServer`),
		ignore("there is no combat", `SelectSkill StartSkill SyncSkill RequestServerProjectileImpact CasterDead
			ServerCancelMoveSkill SetIgnoreProjectileCollision`),
		ignore("there are no pets", `StartServerPetMinigameTimer NotifyTamingBuildSuccess PetTamingMinigameResult
			ClientExitTamingMinigame RequestSetPetName CommandPet NotifyPet DespawnPet`),
		ignore("there is no building", `SetBuildMode BuildModeSet BuildExitConfirmation StartBuildingWithItem DoneArrangingWithItem
			ModuleAssemblyQueryData ModularAssemblyNIFCompleted ActivateBrickMode SetBBBAutosave BBBLoadItemRequest
			BBBSaveRequest BBBResetMetadataSourceItem FetchModelMetadataRequest PopEquippedItemsState
			ModularBuildMoveAndEquip ModularBuildFinish ModularBuildConvertModel`),
		ignore("there are no properties", `ControlBehaviors ResetPropertyBehaviors QueryPropertyData GetHotPropertyData
			PropertyEntranceSync EnterProperty1 PropertyEditorBegin PropertyEditorEnd PropertyContentsFromClient
			PlacePropertyModel UpdateModelFromClient DeleteModelFromClient UpdatePropertyPerformanceCost
			ZonePropertyModelRotated ZonePropertyModelRemovedWhileEquipped ZonePropertyModelEquipped
			UpdatePropertyOrModelForFilterCheck PropertyModerationAction`),
	)
}
