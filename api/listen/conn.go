package listen

import (
	"bytes"
	"net"
	"strings"
)

// maxUnfinishedFields bounds the header lines of a request that is still
// arriving. MaxHeaderBytes alone would not do: net/http spends some 100 bytes
// on a line of four.
const maxUnfinishedFields = 2 * maxFields

// conn is what net/http reads and writes: the plain text of a socket.
type conn struct {
	net.Conn // the socket, or TLS over it
	socket   socket

	size           int   // bytes read since the last answer
	fields         int32 // header lines among them
	fieldsLastRead int32
}

func (c *conn) Read(p []byte) (int, error) {
	if !c.socket.serving.Load() && !c.headFits() {
		return 0, errTooBulky
	}
	n, err := c.Conn.Read(p)
	c.size += n
	if len(p) > 1 { // net/http reads a single byte to notice a hang-up
		c.fieldsLastRead = countFields(p[:n])
		c.fields += c.fieldsLastRead
	}
	return n, err
}

// headFits reports whether there is room to wait for the rest of a request's head.
func (c *conn) headFits() bool {
	lean := c.size <= leanHead && c.fields <= leanFields
	return lean || c.fields <= maxUnfinishedFields && c.socket.grow()
}

// countFields counts the lines that could be header fields, as those of a JSON body cannot.
func countFields(text []byte) (fields int32) {
	for line := range bytes.Lines(text) {
		if strings.IndexByte(" \t\r\n\"{}[]", line[0]) < 0 {
			fields++
		}
	}
	return fields
}

// rest readies the connection for its next request.
func (c *conn) rest() {
	c.socket.serving.Store(false)
	c.size = 0
	c.fields = c.fieldsLastRead // that read may have held the start of the next request
}

// CloseWrite lets net/http deliver a refusal to a caller who is still sending.
func (c *conn) CloseWrite() error {
	if secure, ok := c.Conn.(*secure); ok {
		return secure.CloseWrite()
	}
	if tcp, ok := c.socket.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}
