package main

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// builders is enough at once for untimed writes to share their commits.
const builders = 64

// collect builds n things, several at a time, and gives up at the first error.
func collect[T any](n int, build func(i int) (T, error)) ([]T, error) {
	things := make([]T, n)
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(builders)
	for i := 0; i < n && failed.Err() == nil; i++ {
		group.Go(func() (err error) {
			things[i], err = build(i)
			return err
		})
	}
	return things, group.Wait()
}
