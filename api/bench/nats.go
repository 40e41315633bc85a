package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// startNATS runs one JetStream file stream over every room's subject, synced
// before each acknowledgement. A send is a publish that waits for that
// acknowledgement, so a turn ends with its text on disk, as in Parley.
//
// The listener is a plain subscription on its own connection. A JetStream
// consumer could resume after a drop, as Parley's listener can, but costs NATS
// more time and memory; the cheaper choice keeps the comparison from flattering us.
func (b *bench) startNATS() (*server, error) {
	s, err := b.newServer()
	if err != nil {
		return nil, err
	}
	config := filepath.Join(s.dir, "nats.conf")
	settings := fmt.Appendf(nil, "listen: %q\njetstream { store_dir: %q, sync_interval: always }\n", s.addr, s.dir)
	if err := os.WriteFile(config, settings, 0o600); err != nil {
		return nil, err
	}
	if err := s.start(command(b.ctx, b.programs.nats, "-c", config)); err != nil {
		return nil, err
	}
	if err := createStream(s); err != nil {
		s.stop()
		return nil, fmt.Errorf("creating the stream: %w", err)
	}
	s.newRoom = func() (room, error) { return natsSubject{s, rand.Text()}, nil }
	return s, nil
}

func createStream(s *server) error {
	c, err := subscribe(s, "created")
	if err != nil {
		return err
	}
	const stream = `{"name":"rooms","subjects":["room.*"],"storage":"file"}`
	if err := c.write(publication("$JS.API.STREAM.CREATE.rooms", "created", stream)); err != nil {
		return err
	}
	return c.expectReply(`"created":`)
}

func publication(subject, replyTo, payload string) []byte {
	return fmt.Appendf(nil, "PUB %s %s %d\r\n%s\r\n", subject, replyTo, len(payload), payload)
}

// A natsConn speaks the NATS text protocol, with one subscription.
type natsConn struct{ *conn }

// subscribe returns once the server has the subscription, which its PONG shows.
func subscribe(s *server, subject string) (natsConn, error) {
	plain, err := s.dial()
	c := natsConn{plain}
	if err != nil {
		return c, err
	}
	if err := c.write(fmt.Appendf(nil, "CONNECT {\"verbose\":false}\r\nSUB %s 1\r\nPING\r\n", subject)); err != nil {
		return c, err
	}
	_, err = c.skipTo("PONG")
	return c, err
}

// skipTo returns the next line of the given operation, answering pings on the way.
func (c natsConn) skipTo(operation string) ([]byte, error) {
	for {
		line, err := readLine(c.in)
		if err != nil {
			return nil, err
		}
		switch got, _, _ := bytes.Cut(line, []byte(" ")); string(got) {
		case operation:
			return line, nil
		case "INFO":
		case "PING":
			if err := c.write([]byte("PONG\r\n")); err != nil {
				return nil, err
			}
		default:
			return nil, fmt.Errorf("wanted %s, got: %s", operation, line)
		}
	}
}

func (c natsConn) readMessage() ([]byte, error) {
	line, err := c.skipTo("MSG")
	if err != nil {
		return nil, err
	}
	size, err := strconv.ParseUint(string(line[bytes.LastIndexByte(line, ' ')+1:]), 10, 24)
	if err != nil {
		return nil, fmt.Errorf("no size in %q", line)
	}
	payload, err := c.read(int(size) + len("\r\n"))
	return payload[:size], err
}

// expectReply reads an answer from JetStream, whose refusals also hold the keys of a success.
func (c natsConn) expectReply(key string) error {
	reply, err := c.readMessage()
	if err == nil && (bytes.Contains(reply, []byte(`"error":`)) || !bytes.Contains(reply, []byte(key))) {
		return fmt.Errorf("JetStream refused: %s", reply)
	}
	return err
}

func (c natsConn) awaitDelivery(text []byte) error {
	c.renewDeadline()
	delivery, err := c.readMessage()
	if err == nil && !bytes.Equal(delivery, text) {
		return wrongDelivery(delivery, text)
	}
	return err
}

type natsSubject struct {
	server *server
	name   string
}

func (s natsSubject) newListener() (listener, error) { return subscribe(s.server, "room."+s.name) }

func (s natsSubject) newSender() (sender, error) {
	c, err := subscribe(s.server, "ack."+s.name)
	return natsSender{c, newTemplate(publication("room."+s.name, "ack."+s.name, prose))}, err
}

type natsSender struct {
	natsConn
	request template
}

func (s natsSender) send(text []byte) error { return s.write(s.request.fill(text)) }
func (s natsSender) awaitAck() error        { return s.expectReply(`"seq":`) }
