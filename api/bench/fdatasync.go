package main

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"time"
)

// fdatasync times the least that a durable write can cost on this disk: one
// page overwritten in place, and synced.
func (b *bench) fdatasync() ([]row, error) {
	file, err := os.Create(filepath.Join(b.dir, "floor"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	page := make([]byte, 4096)
	floor, err := b.medians(milliseconds, func() ([]float64, error) {
		syncs := make([]float64, 200)
		for i := range syncs {
			rand.Read(page)
			start := time.Now()
			if _, err := file.WriteAt(page, 0); err != nil {
				return nil, err
			}
			if err := syncData(file); err != nil {
				return nil, err
			}
			syncs[i] = time.Since(start).Seconds()
		}
		return []float64{median(syncs)}, nil
	})
	if err != nil {
		return nil, err
	}
	return []row{{what: "One 4 KiB write and fdatasync, the floor", against: "the disk: " + milliseconds(floor[0])}}, nil
}
