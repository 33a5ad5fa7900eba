package server_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

func wantRefusal(t *testing.T, err error, reason fmt.Stringer) {
	t.Helper()
	if refused, ok := errors.AsType[*client.RefusedError](err); !ok || refused.Reason != reason {
		t.Fatalf("got %v, want the refusal %v", err, reason)
	}
}

// A link is one connection, for what client/lu would never do.
type link struct {
	t *testing.T
	*lu.Conn
	socket *raknet.Conn
}

func (w *world) dial(address string, opening ...wire.Message) link {
	w.t.Helper()
	socket, err := raknet.Dial(w.ctx, address, raknet.Config{Password: lu.Password, MaxMessage: 16 << 20})
	check(w.t, err)
	w.t.Cleanup(func() { _ = socket.Close() })
	check(w.t, socket.SetDeadline(time.Now().Add(timeout)))
	l := link{w.t, lu.NewConn(socket, wire.Client), socket}
	for _, m := range opening {
		check(w.t, l.WriteMessage(m))
	}
	return l
}

// read wants the link's very next message to be an M.
func read[M wire.Message](l link) M {
	l.t.Helper()
	m, err := l.ReadMessage()
	check(l.t, err)
	found, ok := m.(M)
	if !ok {
		l.t.Fatalf("got %T%+v, want %T", m, m, found)
	}
	return found
}

func (l link) wantEnd(reason lu.DisconnectReason) {
	l.t.Helper()
	equal(l.t, "the reason", read[*lu.DisconnectNotify](l).Reason, reason)
	_, err := l.ReadMessage()
	equal(l.t, "the end", err, io.EOF)
}

// key logs in, and returns what the world port wants, and its address.
func (w *world) key(name string) (*lu.ClientValidation, string) {
	w.t.Helper()
	w.register(name)
	request := lu.NewLoginRequest()
	request.Username, request.Password = name, password
	answer := read[*lu.LoginResponse](w.dial(w.address, request))
	return &lu.ClientValidation{Username: name, SessionKey: answer.SessionKey},
		net.JoinHostPort(answer.WorldHost, strconv.Itoa(int(answer.WorldPort)))
}

func TestLogins(t *testing.T) {
	w := start(t)
	answer := next[*lu.LoginResponse](w.logIn("Ann"))
	equal(t, "the first event", answer.Events[0], "guilds")
	equal(t, "the key's length", len(answer.SessionKey), 32)

	w.register("Bob")
	_, err := w.Env.Accounts.SetBan(w.ctx, "test", "Bob", new(account.Sanction))
	check(t, err)
	for login, want := range map[[2]string]lu.LoginResult{
		{"Ann", "not-this"}: lu.LoginResultWrongNameOrPassword,
		{"Nemo", password}:  lu.LoginResultWrongNameOrPassword,
		{"Bob", password}:   lu.LoginResultBanned,
	} {
		_, err := client.Dial(w.ctx, w.address, client.Config{Account: login[0], Password: login[1]})
		wantRefusal(t, err, want)
	}
	w.wantLog("refused a login")
}

func TestAnotherVersionIsTurnedAway(t *testing.T) {
	w := start(t)
	w.dial(w.address, &lu.Handshake{NetworkVersion: 130529}).wantEnd(lu.DisconnectReasonWrongGameVersion)
}

func TestTheWorldWantsTheAccountsLatestKey(t *testing.T) {
	w := start(t)
	stale, _ := w.key("Ann")
	good, address := w.key("Ann")
	bobs, _ := w.key("Bob")
	for _, key := range []string{stale.SessionKey, bobs.SessionKey, ""} {
		w.dial(address,
			&lu.ClientValidation{Username: "Ann", SessionKey: key}).wantEnd(lu.DisconnectReasonInvalidSessionKey)
	}

	// Nothing is served before the key, nor on the other port.
	read[*lu.Handshake](w.dial(address, new(lu.CharacterListRequest), lu.NewHandshake()))
	read[*lu.Handshake](w.dial(w.address, good, new(lu.CharacterListRequest), lu.NewHandshake()))
	read[*lu.CharacterListResponse](w.dial(address, good, new(lu.CharacterListRequest)))
}

func TestAnUnusedKeyExpires(t *testing.T) {
	w := start(t, func(o *server.Options) { o.KeyLifetime = -1 })
	key, address := w.key("Ann")
	w.dial(address, key).wantEnd(lu.DisconnectReasonInvalidSessionKey)
}

func TestASilentClientIsDropped(t *testing.T) {
	w := start(t, func(o *server.Options) { o.JoinTimeout = 50 * time.Millisecond })
	_, err := w.dial(w.address).ReadMessage()
	equal(t, "the end", err, io.EOF)
}

func TestASecondLoginReplacesTheFirst(t *testing.T) {
	w := start(t)
	root, ann := w.meet()
	root.do("coins 7 mail")
	again := w.join("Root")
	root.wantEnd(lu.DisconnectReasonDuplicateLogin)
	equal(t, "coins", again.Coins(), 7)
	ann.expectNames("ReplicaDestruction ReplicaConstruction")
}

func TestABanOrARemovalEndsTheSession(t *testing.T) {
	w := start(t)
	root, ann := w.meet()
	_, err := w.Env.Accounts.SetBan(w.ctx, "test", "Ann", new(account.Sanction))
	check(t, err)
	ann.wantEnd(lu.DisconnectReasonKicked)
	next[*lu.ReplicaDestruction](root)

	_, err = w.Env.Accounts.Remove(w.ctx, "test", "Root")
	check(t, err)
	root.wantEnd(lu.DisconnectReasonKicked)
	_, err = w.logIn("Bob").Create(w.ctx, "Root", lu.Look{})
	check(t, err)
}

func TestShutdownIsAnnounced(t *testing.T) {
	w := start(t)
	playing, choosing := w.join("Ann"), w.logIn("Bob")
	w.Stop()
	equal(t, "the notice", next[*lu.GeneralChatMessage](playing).Text, "The server is stopping.")
	playing.wantEnd(lu.DisconnectReasonServerShutdown)
	choosing.wantEnd(lu.DisconnectReasonServerShutdown)
}

func TestCharacters(t *testing.T) {
	w := start(t)
	w.join("Bob")
	ann := w.logIn("Ann")
	look := lu.Look{ShirtColor: 1, ShirtStyle: 2, PantsColor: 3, HairStyle: 4, HairColor: 5, LeftHand: 6, RightHand: 7,
		Eyebrows: 8, Eyes: 9, Mouth: 10}
	create := func(name string) error {
		_, err := ann.Create(w.ctx, name, look)
		return err
	}
	wantRefusal(t, create("bOB"), lu.CreateResultTypedNameTaken)
	wantRefusal(t, create("Ｂob"), lu.CreateResultTypedNameTaken)
	wantRefusal(t, create("a\nb"), lu.CreateResultNameNotAllowed)
	wantRefusal(t, create("Minifig9"), lu.CreateResultNameNotAllowed)
	check(t, errors.Join(create("One"), create("Two"), create(`<"Three">`), create("")))
	wantRefusal(t, create("Five"), lu.CreateResultFailure)

	wantRefusal(t, ann.Rename(w.ctx, "One", "two"), lu.RenameResultNameTaken)
	wantRefusal(t, ann.Rename(w.ctx, "One", " "), lu.RenameResultNameUnavailable)
	check(t, errors.Join(ann.Rename(w.ctx, "One", "ONE"), ann.Delete(w.ctx, "Two"), ann.Play(w.ctx, `<"Three">`)))
	equal(t, "the look", ann.saved("mf")[0], map[string]string{
		"t": "1", "cd": "2", "l": "3", "hs": "4", "hc": "5", "lh": "6", "rh": "7", "es": "8", "ess": "9", "ms": "10",
		"hd": "0", "hdc": "0",
	})

	list := next[*lu.CharacterListResponse](w.restart().logIn("Ann"))
	equal(t, "characters", len(list.Characters), 3)
	first, played, unnamed := list.Characters[0], list.Characters[1], list.Characters[2]
	equal(t, "the first", first, lu.ListedCharacter{ID: first.ID, Name: "ONE", Look: look, Worn: []lu.LOT{4069, 2508}})
	equal(t, "the id's top", first.ID>>32, 0x10000000)
	equal(t, "the one selected", list.Selected, 1)
	equal(t, "its map", played.Zone.Map, 1000)
	equal(t, "a name was given", strings.HasPrefix(unnamed.Name, "minifig"), true)
}

func TestAnAccountReachesOnlyItsOwnCharacters(t *testing.T) {
	w := start(t)
	bob, ann := w.join("Bob"), w.logIn("Ann")
	ann.drain()
	for _, id := range []lu.ObjectID{bob.id, 1 << 63} {
		ann.send(&lu.CharacterRenameRequest{CharacterID: id, Name: "Mine"}, &lu.CharacterDeleteRequest{CharacterID: id})
		ann.expect(&lu.CharacterRenameResponse{Result: lu.RenameResultError}, &lu.CharacterDeleteResponse{})
	}
	ann.send(&lu.CharacterLoginRequest{CharacterID: bob.id})
	ann.wantEnd(lu.DisconnectReasonCharacterNotFound)
	check(t, bob.BackToSelection(w.ctx))
	equal(t, "the name", bob.Characters()[0].Name, "Bob")
}

func TestATextOverTheLimitIsDroppedAndTheConnectionStays(t *testing.T) {
	w := start(t)
	ann := w.join("Ann")
	m := ann.raw(850, "00000000 01005000") // ParseChatMessage, of 0x500001 units
	m.Data = append(m.Data, strings.Repeat("/\x00", 0x500001)...)
	key, address := w.key("Ann")
	read[*lu.Handshake](w.dial(address, key, m, lu.NewHandshake()))
	w.wantLog("dropped a malformed message")
}

func TestComingAndGoingDoesNotFloodTheLog(t *testing.T) {
	w := start(t)
	ann := w.join("Ann")
	for range 50 {
		check(t, errors.Join(ann.BackToSelection(w.ctx), ann.Play(w.ctx, "Ann")))
	}
	w.wantLog("msg=joined")
	equal(t, "the log is short", strings.Count(w.FinalLog(), "\n") < 30, true)
}

func TestANewPasswordEndsTheLoginAndItsKey(t *testing.T) {
	w := start(t)
	bob := w.join("Bob")
	key, address := w.key("Ann")
	for _, name := range []string{"Ann", "Bob"} {
		_, err := w.Env.Accounts.SetPassword(w.ctx, "test", name, "another-1")
		check(t, err)
	}
	bob.wantEnd(lu.DisconnectReasonKicked)
	w.dial(address, key).wantEnd(lu.DisconnectReasonInvalidSessionKey)
}

func TestFailedLoginsGiveAClientNoMoreTime(t *testing.T) {
	testutil.SkipIfShort(t) // Each failure makes the next try wait.
	w := start(t, func(o *server.Options) { o.JoinTimeout = 100 * time.Millisecond })
	w.register("Ann")
	wrong := lu.NewLoginRequest()
	wrong.Username, wrong.Password = "Ann", "not-this"
	stranger := w.dial(w.address)
	var err error
	for err == nil && stranger.WriteMessage(wrong) == nil {
		_, err = stranger.ReadMessage()
	}
	equal(t, "the server has kept the connection", errors.Is(err, os.ErrDeadlineExceeded), false)
}

func TestChoosingAgainSendsTheClientToANewConnection(t *testing.T) {
	w := start(t)
	ann := w.join("Ann")
	check(t, ann.BackToSelection(w.ctx))
	ann.drain()
	check(t, ann.Play(w.ctx, "Ann"))
	equal(t, "the answer to the choice", ann.receive().WireInfo().Name, "TransferToWorld")
	equal(t, "players online", w.service.PlayerCount(), 1)
}

func TestANewCharacterHasItsChosenClothesAndListedName(t *testing.T) {
	folder := miniature.Folder(t)
	ann := start(t, func(o *server.Options) { o.Files = folder }).logIn("Ann")
	request := &lu.CharacterCreateRequest{MiddleNameIndex: 1, LastNameIndex: 1,
		Look: lu.Look{ShirtColor: 1, ShirtStyle: 2, PantsColor: 1}}
	ann.drain()
	ann.send(request, request)
	made := next[*lu.CharacterListResponse](ann).Characters[0]
	equal(t, "the character", []any{made.Name, made.Worn},
		[]any{"BravePlateOtter", []lu.LOT{miniature.BlueShirt, miniature.BluePants}})
	equal(t, "the second answer", next[*lu.CharacterCreateResponse](ann).Result, lu.CreateResultListedNameTaken)
}
