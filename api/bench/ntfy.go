package main

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
)

// startNtfy runs ntfy with its SQLite cache file, which by default it writes
// before it answers, and with its limits out of the way.
func (b *bench) startNtfy() (*server, error) {
	s, err := b.newServer()
	if err != nil {
		return nil, err
	}
	// An empty file displaces the machine's own, which may name an upstream server.
	config := filepath.Join(s.dir, "server.yml")
	if err := os.WriteFile(config, nil, 0o600); err != nil {
		return nil, err
	}
	s.newRoom = func() (room, error) { return ntfyTopic{s, "/" + rand.Text()}, nil }
	return s, s.start(command(b.ctx, b.programs.ntfy, "serve",
		"--config", config,
		"--listen-http", s.addr,
		"--cache-file", filepath.Join(s.dir, "cache.db"),
		"--visitor-request-limit-exempt-hosts", "127.0.0.1",
		"--visitor-subscription-limit", "1000000",
	))
}

type ntfyTopic struct {
	server *server
	path   string
}

func (t ntfyTopic) newSender() (sender, error) {
	return t.server.newHTTPSender(t.path, "", prose, http.StatusOK)
}

func (t ntfyTopic) newListener() (listener, error) {
	return t.server.newStreamListener(t.path+"/sse", "", `"message":`)
}
