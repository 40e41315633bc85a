package apitest

import (
	"strings"
	"sync"
)

// Output collects a log or a program's output, and can be read while it is written.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

// Close does nothing. It lets an Output stand in for standard output.
func (o *Output) Close() error { return nil }

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
