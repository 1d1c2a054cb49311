package main

import (
	"fmt"
	"net"
	"net/http"
	"os"

	"github.com/gorilla/websocket"
)

// serveEcho is the limit for any WebSocket server on this machine: it does nothing else.
func serveEcho() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println("http://" + listener.Addr().String())
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		c := &client{conn: conn, kind: websocket.BinaryMessage}
		defer c.close()
		for message, err := c.receive(); err == nil; {
			message, err = c.exchange(message)
		}
	}))
}

func (b *bench) echoes() (figure, error) {
	self, err := os.Executable()
	if err != nil {
		return figure{}, err
	}
	echo, err := b.launchPeer(self, "-serve-echo")
	if err != nil {
		return figure{}, err
	}
	clients, err := several(crowd, func() (*client, error) { return b.dial(echo.url, websocket.BinaryMessage) })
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
