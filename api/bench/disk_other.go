//go:build !linux

package main

import "os"

// syncData is what bbolt calls where there is no fdatasync.
func syncData(file *os.File) error { return file.Sync() }

// requireDisk takes the folder on trust: only Linux commonly keeps one in memory.
func requireDisk(string) error { return nil }
