package uo_test

import (
	"fmt"
	"log"
	"net"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A server reads a login, without knowing beforehand that the client encrypts.
func ExampleNewConn() {
	clientEnd, serverEnd := net.Pipe()
	go func() {
		defer clientEnd.Close()
		config := uo.StreamConfig{Version: wire.NewVersion(5, 0, 9, 1), Encrypt: true}
		login := uo.NewAccountLogin()
		login.Account, login.Password = "ann", "secret"
		if err := uo.NewStream(config).Conn(clientEnd, wire.Client).WriteMessage(login); err != nil {
			log.Panic(err)
		}
	}()

	m, err := uo.NewConn(serverEnd, wire.Server).ReadMessage()
	if err != nil {
		log.Panic(err)
	}
	if login, ok := m.(*uo.AccountLogin); ok {
		fmt.Println(login.Account, "wants to log in")
	}
	// Output: ann wants to log in
}
