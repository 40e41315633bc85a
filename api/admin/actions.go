package admin

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"parley/relay"
	"parley/store"
)

// local acts on an open store: the server's, or the action's own.
type local struct{ *store.Store }

func (l local) backup(w io.Writer) error { return l.Backup(w) }

func (l local) do(r Request) (result, error) {
	switch r.Action {
	case "setup-code":
		return l.setupCode(r)
	case "accounts":
		return l.accounts()
	case "revoke-token":
		return onHandle(r.Target, l.RevokeToken, "The token, desk link and any setup code of %s no longer work. -setup-code with -replace lets them back in.\n")
	case "delete-account":
		return onHandle(r.Target, l.DeleteAccount, "Deleted %s, with all their conversations.\n")
	case "reports":
		return l.reports()
	case "show-report":
		return l.showReport(strings.TrimSpace(r.Target))
	case "delete-report":
		return done(l.DeleteReport(strings.TrimSpace(r.Target)), "Deleted the report and its room.\n")
	case "pause":
		return done(l.SetPaused(true), "Paused: no room can be opened or joined until -resume. Open rooms and Pilot go on.\n")
	case "resume":
		return done(l.SetPaused(false), "Resumed: rooms can be opened and joined.\n")
	case "check":
		return l.check()
	case "keys":
		return l.keys()
	default:
		return result{}, fmt.Errorf("the running server does not know the action %q; restart it with this release", r.Action)
	}
}

func done(err error, out string) (result, error) {
	if err != nil {
		return result{}, err
	}
	return result{Out: out}, nil
}

func onHandle(typed string, act func(handle string) error, format string) (result, error) {
	handle, err := relay.ReadHandle(typed)
	if err != nil {
		return result{}, err
	}
	return done(act(handle), fmt.Sprintf(format, handle))
}

func (l local) setupCode(r Request) (result, error) {
	handle, err := relay.ReadHandle(r.Target)
	if err != nil {
		return result{}, err
	}
	status, err := l.Status()
	if err != nil {
		return result{}, err
	}
	issued, err := l.IssueSetup(handle, r.Label, r.Replace)
	if err != nil {
		return result{}, err
	}
	note := fmt.Sprintf("Send this link to %s. It works once, until %s (72 hours):\n%s/setup#%s\n", handle, stamp(issued.ExpiresAt), cmp.Or(status.URL, r.URL), issued.Secret)
	if issued.Supersedes {
		note += "Their earlier, unused code no longer works.\n"
	}
	return result{Out: issued.Secret + "\n", Note: note}, nil
}

func (l local) accounts() (result, error) {
	roster, err := l.Roster()
	if err != nil {
		return result{}, err
	}
	var rows [][]string
	for _, a := range roster.Accounts {
		state := "active"
		if a.Token.IsZero() {
			state = "revoked"
		}
		rows = append(rows, []string{a.Handle, printable(a.Label), state + ", made " + stamp(a.CreatedAt)})
	}
	for _, s := range roster.Setups {
		rows = append(rows, []string{s.Handle, printable(s.Label), "setup code unused, expires " + stamp(s.ExpiresAt)})
	}
	return table("HANDLE\tLABEL\tSTATE", rows, "There are no accounts. -setup-code HANDLE invites the first.\n"), nil
}

func (l local) check() (result, error) {
	c, err := l.Check()
	if err != nil {
		return result{}, fmt.Errorf("the database failed its check:\n%w", err)
	}
	return result{Out: fmt.Sprintf("ok; rooms (open, frozen or just ended): %d, their entries: %d, accounts: %d, setup codes: %d, conversations: %d, their messages and proposals: %d\n",
		c.Rooms, c.RoomEntries, c.Accounts, c.SetupCodes, c.Conversations, c.Statements)}, nil
}

func table(header string, rows [][]string, ifEmpty string) result {
	if len(rows) == 0 {
		return result{Note: ifEmpty}
	}
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, header)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	columns.Flush()
	return result{Out: out.String()}
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
