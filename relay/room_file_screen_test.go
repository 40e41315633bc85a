package relay

import (
	"slices"
	"strings"
	"testing"
)

func TestAFilesLinesAreCountedAlikeWhateverEndsThem(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		file := strings.Repeat("50% done"+end, 20_000) + "card 4111 1111 1111 1111"
		for _, size := range []int{999, 100_000, len(file)} {
			var s FileScreen
			var err error
			for part := range slices.Chunk([]byte(file), size) {
				if _, err = s.Write(part); err != nil {
					break
				}
			}
			if err == nil {
				err = s.Close()
			}
			if err == nil || !strings.Contains(err.Error(), "line 20001, column 6,") {
				t.Errorf("%q in parts of %d: %v", end, size, err)
			}
		}
	}
}
