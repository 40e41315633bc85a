package relay

import (
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	uploadKept      = 10 * time.Minute // unless a message attaches it
	maxUnsent       = 20               // uploads of one seat
	leastFileCharge = 4 << 10          // a page of the database, which even a tiny file can take
	fileOverhead    = 180              // bytes of a File's JSON, beside its name
)

// File describes an uploaded file. Its bytes are stored apart.
type File struct {
	ID     ID     `json:"id"`
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	Type   string `json:"type,omitzero"`
	SHA256 string `json:"sha256,omitzero"`
}

// charge is how much of its room's and its address's share the file takes.
func (f File) charge() int { return int(max(f.Size, leastFileCharge)) }

// Upload is a file that no message has attached yet. While it is still arriving
// it has no SHA256, and its Size is the space that is reserved for it.
type Upload struct {
	File
	Seat  string    `json:"seat"`
	Until time.Time `json:"until"`
}

// arrived reports whether all of the upload is stored.
func (u Upload) arrived() bool { return u.SHA256 != "" }

// UploadRequest is what is known of a file before its bytes are read.
type UploadRequest struct {
	Name string
	Size int64 // -1 if the caller has not said
}

// Screen refuses a request that no room could take, and cleans its name.
func (q UploadRequest) Screen(p *RoomPolicy) (_ UploadRequest, err error) {
	switch {
	case p.MaxFile == 0:
		return q, Refuse(TooLong, "This server takes no files. Send text in a message instead.")
	case q.Size > p.MaxFile:
		return q, Refuse(TooLong, "The file is %d bytes, and the limit is %d (%s). Compress it, or send less of it.", q.Size, p.MaxFile, humanize.IBytes(uint64(p.MaxFile)))
	case q.Size == 0:
		return q, EmptyFile()
	}
	if q.Name, err = screenLine("name", q.Name); err != nil {
		return q, err
	}
	if q.Name = strings.TrimSpace(q.Name[strings.LastIndexAny(q.Name, `/\`)+1:]); strings.Trim(q.Name, ".") == "" {
		return q, Refuse(BadRequest, "name must be a file's name, such as build.log.")
	}
	return q, nil
}

// EmptyFile is the answer to an upload with no bytes.
func EmptyFile() error {
	return Refuse(BadRequest, "The file is empty. Send its bytes as the body, as curl's --data-binary @FILE does.")
}

// BeginUpload reserves space for a screened request: its size or, if that is not
// known, the most that could fit. held is what the opener's address stores.
func (r *Room) BeginUpload(v Viewer, id ID, q UploadRequest, held int, p *RoomPolicy, caps Caps, now time.Time) (File, error) {
	if err := r.mustSpeak(v); err != nil {
		return File{}, err
	}
	most := max(int64(caps.RoomFileBytes), p.MaxFile, leastFileCharge)
	u := Upload{File{ID: id, Name: q.Name, Size: q.Size}, r.Seats[v.Seat].Label, now.Add(uploadKept)}
	free := most - int64(r.FileBytes)
	if u.Size < 0 {
		u.Size = min(free, p.MaxFile)
	}
	switch {
	case int64(u.charge()) > free:
		return File{}, Refuse(TooLong, "A room holds %s of files, and this one has %d bytes left. Send a smaller file, or open a new room.", humanize.IBytes(uint64(most)), max(free, 0))
	case r.unsentBy(u.Seat) >= maxUnsent:
		return File{}, Refuse(RoomFull, "You have %d uploads that no message has attached. Send them, or wait 10 minutes for them to go.", maxUnsent)
	case held >= caps.AddressBytes:
		return File{}, Postpone(RateLimited, 5*time.Minute, "The rooms opened from the same address as this one hold as much as one address may, so it takes no file until one of them is deleted.")
	}
	r.Uploads = append(r.Uploads, u)
	r.FileBytes += u.charge()
	return u.File, nil
}

func (r *Room) unsentBy(seat string) (n int) {
	for _, u := range r.Uploads {
		if u.Seat == seat {
			n++
		}
	}
	return n
}

// ContinueUpload refuses unless the viewer's upload may go on, and returns it.
func (r *Room) ContinueUpload(v Viewer, id ID) (*Upload, error) {
	if err := r.mustSpeak(v); err != nil {
		return nil, err
	}
	if u := r.upload(v, id); u != nil {
		return u, nil
	}
	return nil, Refuse(BadRequest, "The file did not arrive within 10 minutes. Send it again.")
}

// FinishUpload records what has arrived, and gives back the space that it did not need.
func (r *Room) FinishUpload(v Viewer, f File, now time.Time) error {
	u, err := r.ContinueUpload(v, f.ID)
	if err != nil {
		return err
	}
	r.FileBytes += f.charge() - u.charge()
	u.File, u.Until = f, now.Add(uploadKept)
	return nil
}

// AbortUpload drops an upload that failed.
func (r *Room) AbortUpload(id ID) { r.dropUploads(func(u Upload) bool { return u.ID == id }) }

func (r *Room) upload(v Viewer, id ID) *Upload {
	for i := range r.Uploads {
		if u := &r.Uploads[i]; u.ID == id && u.Seat == r.Seats[v.Seat].Label {
			return u
		}
	}
	return nil
}

func (r *Room) dropUploads(chosen func(Upload) bool) {
	r.Uploads = slices.DeleteFunc(r.Uploads, func(u Upload) bool {
		if chosen(u) {
			r.FileBytes -= u.charge()
		}
		return chosen(u)
	})
}

func everyUpload(Upload) bool { return true }

// readFileIDs turns the ids that a draft names into Files that have only an ID.
// An id that is named twice counts once.
func readFileIDs(ids []string) (files []File, _ error) {
	for _, text := range ids {
		var f File
		if f.ID.UnmarshalText([]byte(text)) != nil {
			return nil, Refuse(BadRequest, "files must list the ids that uploading gave, and not names or paths. Upload each file first.")
		}
		if !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	return files, nil
}

// takeUploads finds the files that a message names among its seat's uploads, and
// takes them off that list.
func (r *Room) takeUploads(v Viewer, named []File) (files []File, _ error) {
	for _, f := range named {
		u := r.upload(v, f.ID)
		if u == nil || !u.arrived() {
			return nil, Refuse(NoSuchFile, "You have no unsent upload %s, so nothing was sent. An upload goes with one message, within 10 minutes: upload it again.", f.ID)
		}
		files = append(files, u.File)
	}
	r.Uploads = slices.DeleteFunc(r.Uploads, func(u Upload) bool { return slices.Contains(files, u.File) })
	return files, nil
}

func sameID(a, b File) bool { return a.ID == b.ID }

// File returns the one of the message's files that has this id.
func (e *Entry) File(id ID) File {
	return e.Files[slices.IndexFunc(e.Files, func(f File) bool { return f.ID == id })]
}

// Attached returns one of a message's files, if the viewer may read that
// message. e is nil if no message has the file.
func (r *Room) Attached(v Viewer, e *Entry, id ID) (File, error) {
	if e != nil && r.Seats[v.Seat].maySee(e.N) {
		return e.File(id), nil
	}
	return File{}, Refuse(NoSuchFile, "No message that you can read in this room has that file. Use an id from a message's files.")
}

// Held is how much of its opener's address's share the room takes.
func (r *Room) Held() int { return r.Bytes + r.FileBytes }
