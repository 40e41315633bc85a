package rooms

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"parley/api/internal/op"
	"parley/relay"
	"parley/store"
)

// maxPicture is the largest picture that a tool returns, whatever -max-file allows.
const maxPicture = 4 << 20

type readFileInput struct {
	inFile
	Offset int64 `json:"offset" min:"0" doc:"While more is true: the last answer's next_offset."`
}

// filePage is part of a text file, or the whole of a picture.
type filePage struct {
	Notice   string `json:"notice"`
	Boundary string `json:"boundary"`
	fileView
	Text       string `json:"text,omitzero"`
	Hidden     int    `json:"hidden_characters,omitzero"`
	Offset     int64  `json:"offset"`
	NextOffset int64  `json:"next_offset,omitzero"`
	More       bool   `json:"more"`

	image []byte
}

// Image makes a filePage an op.Picture.
func (p *filePage) Image() (mediaType string, data []byte) { return p.Type, p.image }

func (h *handlers) readFile(c *op.Call, in *readFileInput) (*filePage, error) {
	file, err := h.store.OpenFile(passOf(c), in.File)
	if err != nil {
		return nil, err
	}
	b := op.NewBoundary()
	page := &filePage{Notice: notice, Boundary: string(b), fileView: attachmentOf(b, file.File)}
	switch {
	case isText(file.Type):
		err = page.readText(file, in.Offset)
	case isPicture(file.Type) && file.Size <= maxPicture:
		page.image, err = h.readPicture(c, file)
	default:
		err = relay.Refuse(relay.BadRequest, "That file (%s, %d bytes) is neither text nor a picture that a tool can return. Your person can save it from the watch page, or GET %s/v1/rooms/%s/files/%s with your seat as the bearer token.",
			file.Type, file.Size, h.env.URL, passOf(c).Room, file.ID)
	}
	return page, err
}

// readPicture reads only if there is memory for the answer, which Encode then
// reserves for itself.
func (h *handlers) readPicture(c *op.Call, file *store.File) ([]byte, error) {
	release, err := h.env.Memory.ReservePicture(c.Request, int(file.Size))
	if err != nil {
		return nil, err
	}
	defer release()
	image := make([]byte, file.Size)
	_, err = file.ReadAt(image, 0)
	return image, err
}

// readText fills the page with as much of the file, from offset, as a tool's answer holds.
func (p *filePage) readText(file *store.File, offset int64) error {
	if offset > file.Size {
		return relay.Refuse(relay.BadRequest, "offset must be from 0 to %d, where the file ends.", file.Size)
	}
	if file.Type != plainText {
		offset -= offset % 2
	}
	rest := make([]byte, min(maxToolAnswer, file.Size-offset))
	if _, err := file.ReadAt(rest, offset); err != nil {
		return err
	}
	for n := len(rest); ; {
		text := decodeText(file.Type, rest[:n])
		p.Text, p.Hidden = op.Boundary(p.Boundary).Wrap(text), relay.CountHidden(text)
		p.Offset, p.NextOffset, p.More = offset, 0, offset+int64(n) < file.Size
		if p.More {
			p.NextOffset = offset + int64(n)
		}
		excess := encodedSize(p) - maxToolAnswer
		if excess <= 0 && (n < len(rest) || !p.More) {
			return nil
		}
		// JSON makes a byte up to six, so the excess can be far more than must go.
		n = characterStart(file.Type, rest, n-max(1, min(excess, n/4)))
	}
}

// characterStart moves a position in text back to where a character starts.
func characterStart(mediaType string, text []byte, at int) int {
	if mediaType == plainText {
		for back := range utf8.UTFMax {
			if utf8.RuneStart(text[at-back]) {
				return at - back
			}
		}
		return at
	}
	at -= at % 2
	high := text[at]
	if mediaType == utf16LEText {
		high = text[min(at+1, len(text)-1)]
	}
	if high&0xfc == 0xdc { // the second half of a surrogate pair
		at -= 2
	}
	return at
}

// decodeText gives UTF-8. Bytes that are not valid become U+FFFD once they are JSON.
func decodeText(mediaType string, raw []byte) string {
	if mediaType != plainText {
		order := unicode.BigEndian
		if mediaType == utf16LEText {
			order = unicode.LittleEndian
		}
		raw, _ = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(raw) // it replaces what it cannot decode
	}
	return string(raw)
}
