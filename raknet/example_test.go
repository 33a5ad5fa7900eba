package raknet_test

import (
	"context"
	"fmt"
	"log"

	"github.com/retrowire/retrowire/raknet"
)

func Example() {
	ctx := context.Background()
	config := raknet.Config{Password: "3.25 ND1"}

	listener, err := raknet.Listen(ctx, "127.0.0.1:0", config)
	if err != nil {
		log.Fatal(err)
	}
	client, err := raknet.Dial(ctx, listener.Addr().String(), config)
	if err != nil {
		log.Fatal(err)
	}
	server, err := listener.Accept(ctx)
	if err != nil {
		log.Fatal(err)
	}

	// An id and three more bits, reliable and ordered.
	if err := client.Send(ctx, raknet.Message{Data: []byte{0x53, 0b1010_0000}, Bits: 11}); err != nil {
		log.Fatal(err)
	}
	client.Close()

	m, _ := server.Receive(ctx)
	fmt.Printf("% x, %d bits, %v\n", m.Data, m.Bits, m.Reliability)
	_, err = server.Receive(ctx)
	fmt.Println(err)
	listener.Close()
	// Output:
	// 53 a0, 11 bits, reliable_ordered
	// EOF
}
