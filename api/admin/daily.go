package admin

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	backupEvery      = 24 * time.Hour
	backupCheckEvery = 10 * time.Minute
	dailyName        = "parley-2006-01-02T150405Z.backup" // a time layout
	lastBackupName   = "last-backup"                      // in the data folder; holds a time
)

func (u *Upkeep) backUpIfDue(ctx context.Context) {
	err := u.backUp(ctx, time.Now().UTC())
	if ctx.Err() == nil {
		u.backupErr.Store(&err)
	}
}

// backUp makes a backup unless the last day has one. Only once it has one does
// it delete those past BackupKeep, and it touches no file of another name.
func (u *Upkeep) backUp(ctx context.Context, now time.Time) error {
	if err := os.MkdirAll(u.BackupDir, 0o700); err != nil {
		return err
	}
	made, err := u.dailyBackups()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(made, func(at time.Time) bool { return now.Sub(at).Abs() < backupEvery }) {
		path := u.dailyPath(now)
		if err := writeBackup(ctx, path, u.Store.Backup); err != nil {
			return err
		}
		noteBackup(u.Dir)
		u.Log.Info("made the daily backup", "file", path)
		made = append(made, now)
	}
	// The nearest to now stay, so that one dated by a wrong clock is not kept for ever.
	slices.SortFunc(made, func(a, b time.Time) int { return cmp.Compare(now.Sub(a).Abs(), now.Sub(b).Abs()) })
	for _, at := range made[min(len(made), max(1, u.BackupKeep)):] {
		err = errors.Join(err, os.Remove(u.dailyPath(at)))
	}
	return err
}

func (u *Upkeep) dailyPath(at time.Time) string {
	return filepath.Join(u.BackupDir, at.Format(dailyName))
}

// dailyBackups gives the times of those in the folder. It removes the draft
// that a killed server left, which would keep deleted text for good.
func (u *Upkeep) dailyBackups() (made []time.Time, err error) {
	entries, err := os.ReadDir(u.BackupDir)
	for _, entry := range entries {
		name, _, draft := strings.Cut(entry.Name(), draftSuffix)
		at, notOurs := time.Parse(dailyName, name)
		switch {
		case notOurs != nil:
		case draft:
			err = errors.Join(err, os.Remove(filepath.Join(u.BackupDir, entry.Name())))
		default:
			made = append(made, at)
		}
	}
	return made, err
}

// noteBackup records for -status that a backup was just made. It is a file and
// not a record, since a backup must never need to write to the database.
// Failing is harmless, as on a read-only disk.
func noteBackup(dataDir string) {
	path := filepath.Join(dataDir, lastBackupName)
	os.Remove(path) // it may be root's
	os.WriteFile(path, []byte(stamp(time.Now())+"\n"), 0o644)
}

// lastBackup is zero if none is known.
func lastBackup(dataDir string) time.Time {
	noted, _ := os.ReadFile(filepath.Join(dataDir, lastBackupName))
	at, _ := time.Parse(time.RFC3339, strings.TrimSpace(string(noted)))
	return at
}
