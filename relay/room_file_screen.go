package relay

import (
	"bytes"

	"parley/relay/internal/screen"
)

const (
	longestHeldLine = 64 << 10
	longestSecret   = 256 // bytes that screening needs in order to know one
)

// FileScreen looks for secrets in a text file as it arrives, holding little more
// than one write at a time. Write and Close return the refusal, which names the
// line and column. The zero FileScreen is ready to use.
type FileScreen struct {
	held    []byte // the start of a line whose end has not come
	lines   int    // that have ended before it
	columns int    // of that line, which were screened and let go
}

func (s *FileScreen) Write(text []byte) (int, error) {
	s.held = append(s.held, text...)
	end := bytes.LastIndexByte(s.held, '\n') + 1
	next := end
	if len(s.held)-end > longestHeldLine {
		// A cut inside a word could hide a secret, or make a card number out of a
		// longer one. If there is no other place, the two parts overlap.
		end = bytes.LastIndexAny(s.held, `,"<`) + 1
		if next = end; len(s.held)-end > longestHeldLine {
			end, next = len(s.held), len(s.held)-longestSecret
		}
	}
	if err := s.check(s.held[:end]); err != nil {
		return 0, err
	}
	ended, rest := screen.CountLines(string(s.held[:next]))
	if ended > 0 {
		s.lines, s.columns = s.lines+ended, 0
	}
	s.columns += rest
	s.held = s.held[:copy(s.held, s.held[next:])]
	return len(text), nil
}

// Close screens the file's last line.
func (s *FileScreen) Close() error { return s.check(s.held) }

func (s *FileScreen) check(part []byte) error {
	_, _, found := screen.Text(string(part))
	if found == nil {
		return nil
	}
	if found.Line == 1 {
		found.Column += s.columns
	}
	found.Line += s.lines
	return refuseFinding("The file", found)
}

// CountHidden counts the characters that screening would take out of a message.
// A file keeps them, so its reader is warned instead.
func CountHidden(text string) int {
	_, removed, _ := screen.Text(text)
	return removed
}
