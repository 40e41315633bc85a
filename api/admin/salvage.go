package admin

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"parley/store"
)

// salvage writes a backup of all that is whole in a damaged database, and
// lists the rest.
func (c Console) salvage(path string) error {
	if err := c.requireDatabase(); err != nil {
		return err
	}
	ctx, stop := untilSignal()
	defer stop()
	var salvaged store.Salvaged
	err := writeBackup(ctx, path, func(w io.Writer) (err error) {
		salvaged, err = store.Salvage(c.Store, filepath.Dir(path), w)
		return err
	})
	if err != nil {
		return err
	}
	const mostShown = 20
	if more := len(salvaged.Damage) - mostShown; more > 0 {
		salvaged.Damage = append(salvaged.Damage[:mostShown], fmt.Sprintf("and %d more", more))
	}
	if salvaged.Damage != nil {
		fmt.Fprintf(c.Out, "Damaged:\n  %s\n", strings.Join(salvaged.Damage, "\n  "))
	}
	leftOut := append(salvaged.LeftOut, "rooms and unused setup codes, as in every backup")
	fmt.Fprintf(c.Out, "Left out:\n  %s\n", strings.Join(leftOut, "\n  "))
	fmt.Fprintf(c.Out, "Wrote %s; accounts: %d, conversations: %d. Keep it private. Now move %s aside, and -restore this file.\n",
		path, salvaged.Kept.Accounts, salvaged.Kept.Conversations, c.database())
	return nil
}
