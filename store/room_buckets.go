package store

import "parley/relay"

// Rooms' buckets. None is backed up, because a room's text is promised to be
// gone once the room ends. See schema.go for the tables' fields.
const (
	rooms        bucketName = "rooms"       // ULID → a bucket with roomSections
	roomJournal  bucketName = "journal"     // sequence → a message that is not yet in its room's bucket
	addressBytes bucketName = "holdings"    // address hash → bytes in the rooms that it opened
	roomIDs      bucketName = "room_ids"    // public id → ULID
	invites      bucketName = "invites"     // invite hash → public id
	reports      bucketName = "reports"     // report id → public id
	files        bucketName = "files"       // file id → a bucket with fileSections
	seatTokens   bucketName = "seats"       // hash of a seat's token → public id
	endedLinks   bucketName = "ended_links" // hash of a deleted room's invite link → endedLink
)

var roomBuckets = []bucketSpec{
	{name: rooms, since: 1, backup: noKeys, check: checkRooms, sections: roomSections, erasedBy: "deleteRoom"},
	{name: roomJournal, since: 1, backup: noKeys, check: checkJournal, erasedBy: "reindexRoom"},
	{name: addressBytes, since: 1, backup: noKeys, check: checkAddressBytes, erasedBy: "chargeAddress"},
	{name: roomIDs, since: 1, backup: noKeys, index: true, erasedBy: "deleteRoom"},
	{name: invites, since: 1, backup: noKeys, index: true, erasedBy: "deleteRoom"},
	{name: reports, since: 1, backup: noKeys, index: true, erasedBy: "deleteRoom"},
	{name: files, since: 2, backup: noKeys, check: checkFiles, sections: fileSections, erasedBy: "eraseRoomBucket"},
	{name: seatTokens, since: 2, backup: noKeys, index: true, erasedBy: "deleteRoom"},
	{name: endedLinks, since: 2, backup: noKeys, check: checkEndedLinks, erasedBy: "forgetLink"},
}

// roomSections lists what a room's bucket holds. When the room is closed or
// expires, saveRoom erases all but the header, unless a sealed copy is kept.
var roomSections = []sectionSpec{
	{logSection, checkEntry},
	{fileSection, namesAKey},
	{headerSection, decodesAs[relay.Room]},
	{retrySection, namesAKey},
}

// fileSections lists what a file's bucket holds. Each file has its own, since
// bbolt rewrites a large value whenever a neighbour in its page changes.
var fileSections = []sectionSpec{
	{chunkSection, checkChunk},
}

const (
	fileSection  section = 'f' // file id → the logKey of the message that has it
	chunkSection section = 'c' // number → that part of a file
)

const (
	roomDeadline      deadlineKind = 'r' // the room expires, is deleted, or has an event or a nudge due
	endedLinkDeadline deadlineKind = 'l' // an ended room's link is forgotten
)

var roomDeadlines = []deadlineSpec{
	{kind: roomDeadline, backedUp: false, handle: (*txn).sweepRoom},
	{kind: endedLinkDeadline, backedUp: false, handle: (*txn).forgetLink},
}
