package admin

import (
	"io"

	"parley/store"
)

// stopped runs -check and -backup when no server does. It only reads the
// database, so it works on a disk that has failed or become read-only.
type stopped struct{ config store.Config }

func (s stopped) do(r Request) (result, error) {
	return checked(r, func() (store.Census, error) { return store.CheckFile(s.config) })
}

func (s stopped) backup(w io.Writer) error { return store.BackupFile(s.config, w) }
func (s stopped) Close() error             { return nil }
