package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"

	"parley/relay"
)

// conversationState is a conversation and the messages that it has in the
// journal. They are its latest events, since any other change moves them out.
// The indexes do not wait for that: they always count the journal's messages.
type conversationState struct {
	relay.Conversation // with the journaled messages applied
	inJournal          []journaledMessage
	bytes              int
}

// journaledMessage is all that a Pilot message adds to its conversation's bucket.
type journaledMessage struct {
	retryKey relay.Hash
	event    *relay.Event
	message  *relay.Statement

	key                          []byte // in the journal
	encodedEvent, encodedMessage []byte
}

func (c *conversationState) journalSize() (messages, bytes int) { return len(c.inJournal), c.bytes }

// journalOf lists the messages that a conversation has in the journal, oldest
// first. They are shared, so a step must copy one that it wants to change.
func (t *txn) journalOf(id relay.ID) []journaledMessage {
	if c := t.journaled.conversations[id]; c != nil {
		return c.inJournal
	}
	return nil
}

// holdInJournal notes in memory that c, as it now is, ends with a journaled message.
func (t *txn) holdInJournal(c *relay.Conversation, m journaledMessage) {
	state := &conversationState{*c, append(t.journalOf(c.ID), m), len(m.encodedMessage)}
	if earlier := t.journaled.conversations[c.ID]; earlier != nil {
		state.bytes += earlier.bytes
	}
	t.journaled.conversations[c.ID] = state
}

// journalPilotMessage stores a message that c has just recorded. Its value is the
// conversation's id, the retry key, and a line each for the event and the message.
func (t *txn) journalPilotMessage(c *relay.Conversation, retryKey relay.Hash, e *relay.Event, message *relay.Statement) {
	m := journaledMessage{retryKey: retryKey, event: e, message: message, encodedEvent: encode(e), encodedMessage: encode(message)}
	m.key = t.store.pilotJournal.add(t.bucket(pilotJournal), slices.Concat(c.ID[:], retryKey[:], m.encodedEvent, m.encodedMessage))
	t.holdInJournal(c, m)
}

// parseJournaledMessage reports false for a value that journalPilotMessage did not write.
func parseJournaledMessage(key, value []byte) (conversation relay.ID, m journaledMessage, ok bool) {
	value = value[copy(conversation[:], value):]
	value = value[copy(m.retryKey[:], value):]
	lines := slices.Collect(bytes.Lines(bytes.Clone(value)))
	if len(key) != 8 || len(lines) != 2 {
		return conversation, m, false
	}
	m.key, m.encodedEvent, m.encodedMessage = bytes.Clone(key), lines[0], lines[1]
	m.event, m.message = new(relay.Event), new(relay.Statement)
	return conversation, m, json.Unmarshal(m.encodedEvent, m.event) == nil && json.Unmarshal(m.encodedMessage, m.message) == nil
}

// replayPilotJournal reads the journal into t.journaled, and returns its last
// key. It calls stray for a message that is not the next of any conversation.
func (t *txn) replayPilotJournal(stray func(b bucket, key []byte)) (lastKey uint64) {
	b := t.bucket(pilotJournal)
	for key, value := range b.all() {
		var c *relay.Conversation
		id, m, ok := parseJournaledMessage(key, value)
		if ok {
			c = t.storedConversation(id)
		}
		if c == nil || !c.Replay(m.event) {
			stray(b, key)
			continue
		}
		t.holdInJournal(c, m)
		lastKey = binary.BigEndian.Uint64(key)
	}
	return lastKey
}

// flushConversation moves a conversation's journaled messages into its bucket.
func (t *txn) flushConversation(id relay.ID) {
	c := t.journaled.conversations[id]
	if c == nil {
		return
	}
	b := t.conversationBucket(id)
	for _, m := range c.inJournal {
		key := messageKey(m.message.ID)
		b.put(logKey(id, m.event.N), m.encodedEvent)
		b.put(key, m.encodedMessage)
		b.put(retrySection.key(m.retryKey[:]...), key)
	}
	b.save(headerSection.key(), &c.Conversation)
	t.dropFromJournal(id)
}

func (t *txn) dropFromJournal(id relay.ID) {
	for _, m := range t.journalOf(id) {
		removeFromJournal(t.bucket(pilotJournal), m.key)
	}
	delete(t.journaled.conversations, id)
}
