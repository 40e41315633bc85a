// Package selftest checks a running relay from outside, through its public address.
package selftest

import (
	"context"
	"errors"
	"io"
)

// Run checks the relay at baseURL.
func Run(ctx context.Context, baseURL string, out io.Writer) error {
	return errors.New("the self-test has no checks yet")
}
