package relay

import "time"

// earliest picks the earlier time; the zero time means never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// ceil counts the units in d, rounding up.
func ceil(d, unit time.Duration) int { return int((d + unit - 1) / unit) }
