package relay

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"
	"github.com/oklog/ulid/v2"
)

var version7UUID = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)

func TestIDsAreRisingUUIDsWhateverTheClockDoes(t *testing.T) {
	for name, step := range map[string]time.Duration{"runs": time.Millisecond, "stands still": 0, "steps back": -time.Hour} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			var last ID
			for i := range 2000 {
				id := NextID(last, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i)*step))
				is.True(version7UUID.MatchString(id.String()))
				is.True(id.String() > last.String())
				last = id
			}
		})
	}
}

func TestCountingUpFromTheHighestRandomIDStillGivesAUUID(t *testing.T) {
	is := is.New(t)
	var last ID
	is.NoErr(last.UnmarshalText([]byte("019b76da-a800-7fff-9fff-ffffffffffff")))
	is.Equal(NextID(last, ulid.ULID(last).Timestamp()).String(), "019b76da-a800-7fff-a000-000000000000")
}

func TestAnIDHoldsItsTimeAndDiffersFromOthersOfThatMoment(t *testing.T) {
	is := is.New(t)
	now := time.UnixMilli(1767225600123)
	id := NextID(NextID(ID{}, now.Add(-time.Hour)), now)
	is.True(ulid.ULID(id).Timestamp().Equal(now))
	is.True(NextID(ID{}, now) != id)
}

func TestAnIDIsReadBackInAnyUnambiguousForm(t *testing.T) {
	is := is.New(t)
	id := NextID(ID{}, time.Now())
	text := id.String()
	for _, form := range []string{text, strings.ToUpper(text), " " + text + "\n", strings.ReplaceAll(text, "-", "")} {
		var read ID
		is.NoErr(read.UnmarshalText([]byte(form)))
		is.Equal(read, id)
	}
	for _, form := range []string{"", text[:34], text + "00", "g" + text[1:], ulid.ULID(id).String()} {
		is.True(new(ID).UnmarshalText([]byte(form)) != nil)
	}
}
