package admin

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// statusReport is what -status prints.
type statusReport struct {
	OK             bool       `json:"ok"`
	Running        bool       `json:"running"`
	Version        string     `json:"version"`
	UptimeSeconds  int64      `json:"uptime_seconds"`
	URL            string     `json:"url"`
	Rooms          int        `json:"rooms"` // open ones
	Accounts       int        `json:"accounts"`
	Conversations  int        `json:"conversations"`
	Reports        int        `json:"reports"`
	UsedBytes      int64      `json:"space_used_bytes"`
	LeftBytes      int64      `json:"space_left_bytes"`
	LastBackup     *time.Time `json:"last_backup"`
	CertificateEnd *time.Time `json:"certificate_end"`
	Problems       []problem  `json:"problems"`
}

func (l local) status(r Request) (result, error) {
	u := l.upkeep
	h, err := u.examine()
	if err != nil {
		return result{}, err
	}
	counts, err := l.Counts()
	if err != nil && h.Damaged == 0 { // damage is among the problems, with its advice
		return result{}, err
	}
	s := statusReport{
		Running: u.running(), Version: u.Version, URL: h.URL,
		Rooms: counts.OpenRooms, Accounts: counts.Accounts, Conversations: counts.Conversations, Reports: counts.Reports,
		UsedBytes: h.BytesInUse, LeftBytes: h.spaceLeft(),
		LastBackup: orNull(h.lastBackup), CertificateEnd: orNull(h.certificateEnd), Problems: append([]problem{}, h.problems()...),
	}
	s.OK = len(s.Problems) == 0
	if s.Running {
		s.UptimeSeconds = int64(time.Since(u.started).Seconds())
	}
	printed := result{Out: s.String()}
	if r.JSON {
		printed, err = asJSON(s)
	}
	if !s.OK {
		printed.Failure = fmt.Sprintf("problems found: %d", len(s.Problems))
	}
	return printed, err
}

func orNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Truncate(time.Second))
}

func (s statusReport) String() string {
	uptime, reports := "not running", strconv.Itoa(s.Reports)
	backup, certificate := "none known; -backup-dir makes one each day", "none in use"
	if s.Running {
		uptime = (time.Duration(s.UptimeSeconds) * time.Second).String()
	}
	if s.Reports > 0 {
		reports += "; -reports lists them"
	}
	if s.LastBackup != nil {
		backup = stamp(*s.LastBackup) + ", " + humanize.Time(*s.LastBackup)
	}
	if s.CertificateEnd != nil {
		certificate = "ends " + stamp(*s.CertificateEnd) + ", " + humanize.Time(*s.CertificateEnd)
	}
	var out strings.Builder
	out.WriteString(columns([]string{
		"Version\t" + s.Version,
		"Uptime\t" + uptime,
		"Address\t" + s.URL,
		fmt.Sprintf("Rooms\t%d open", s.Rooms),
		fmt.Sprintf("Accounts\t%d", s.Accounts),
		fmt.Sprintf("Conversations\t%d", s.Conversations),
		"Reports\t" + reports,
		fmt.Sprintf("Space\t%s used, %s left", humanize.Bytes(uint64(s.UsedBytes)), humanize.Bytes(uint64(s.LeftBytes))),
		"Last backup\t" + backup,
		"Certificate\t" + certificate,
	}))
	if s.OK {
		out.WriteString("\nAll is well.\n")
	}
	for _, p := range s.Problems {
		fmt.Fprintf(&out, "\nProblem  %s\nFix      %s\n", printable(p.What), p.Fix)
	}
	return out.String()
}
