package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"

	"github.com/gorilla/websocket"
)

// bare is the limit for any WebSocket server on this machine. It echoes, and
// writes the body of a POST to /publish to each connection, and does nothing else.
type bare struct {
	mu    sync.Mutex
	conns []*websocket.Conn
}

func serveBare() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	var s bare
	http.HandleFunc("/ws", s.echo)
	http.HandleFunc("POST /publish", s.publish)
	fmt.Println("http://" + listener.Addr().String())
	return http.Serve(listener, nil)
}

func (s *bare) echo(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	s.mu.Lock()
	s.conns = append(s.conns, conn)
	s.mu.Unlock()
	c := &client{conn: conn, kind: websocket.BinaryMessage}
	defer c.close()
	for message, err := c.receive(); err == nil; {
		message, err = c.exchange(message)
	}
}

func (s *bare) publish(_ http.ResponseWriter, r *http.Request) {
	event, _ := io.ReadAll(r.Body) // the listeners notice any failure here
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_ = conn.WriteMessage(websocket.BinaryMessage, event)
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
	echo, err := b.launchBare()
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
