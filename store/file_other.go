//go:build !linux

package store

import "os"

// isStillAt has no quicker way to tell than the one that its caller goes on to.
func isStillAt(string, os.FileInfo) bool { return false }
