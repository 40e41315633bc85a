package store

import "parley/relay"

func checkAccounts(c *checker) {
	for handle, value := range c.bucket(accounts).all() {
		c.checkIndexEntries("account "+string(handle), accountIndexEntries(decode[relay.Account](value)))
		c.census.Accounts++
	}
}

func checkSetups(c *checker) {
	for _, setup := range c.setups() {
		c.checkIndexEntries("the setup code of "+setup.Handle, setupIndexEntries(setup))
		c.census.SetupCodes++
	}
}

// checkPilotJournal reads the journal, which the check of conversations needs.
func checkPilotJournal(c *checker) {
	c.journaled = newJournaled()
	c.replayPilotJournal(func(_ bucket, key []byte) {
		c.problem("the message %x in %s does not follow on from any conversation", key, pilotJournal)
	})
}

func checkConversations(c *checker) {
	for key := range c.bucket(conversations).all() {
		conversation := c.storedConversation(relay.ID(key))
		b, record := c.conversationBucket(conversation.ID), "conversation "+conversation.ID.String()
		inJournal := len(c.journalOf(conversation.ID))
		c.checkLog(record, b, conversation.ID, conversation.Events-uint64(inJournal))
		c.checkIndexEntries(record, c.conversationIndexEntries(conversation))
		if c.account(conversation.Inviter) == nil || c.account(conversation.Invitee) == nil {
			c.problem("%s has outlived an account", record)
		}
		found := inJournal + b.count(messageSection) + b.count(proposalSection)
		if want := conversation.Messages + conversation.Proposals; found != want {
			c.problem("%s has %d messages and proposals, not %d", record, found, want)
		}
		c.census.Conversations++
		c.census.Statements += found
	}
}
