package main

import (
	"fmt"
	"net"
	"net/http"
	"os"

	"github.com/gorilla/websocket"
)

// serveBare serves what some rows compare with: a WebSocket echo, which is the
// limit for any such server on this machine, and an MCP server.
func serveBare() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	http.HandleFunc("/ws", echo)
	http.Handle("/mcp", upstream())
	fmt.Println("http://" + listener.Addr().String())
	return http.Serve(listener, nil)
}

func echo(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	c := &client{conn: conn, kind: websocket.BinaryMessage}
	defer c.close()
	for message, err := c.receive(); err == nil; {
		message, err = c.exchange(message)
	}
}

func (b *bench) launchBare() (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return b.launchPeer(self, "-serve-bare")
}

func (b *bench) echoes() (figure, error) {
	bare, err := b.launchBare()
	if err != nil {
		return figure{}, err
	}
	clients, err := several(crowd, func() (*client, error) { return b.dial(bare.url, websocket.BinaryMessage) })
	if err != nil {
		return figure{}, err
	}
	message := make([]byte, 2<<10)
	speed, err := rate(crowd, b.period, func(worker int) error {
		_, err := clients[worker].exchange(message)
		return err
	})
	return perSecond(speed), err
}
