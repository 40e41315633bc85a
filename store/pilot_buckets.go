package store

import "parley/relay"

// Pilot's buckets. All are backed up but the unused setup codes. See schema.go
// for the tables' fields.
const (
	accounts       bucketName = "accounts"        // handle → account
	setups         bucketName = "setups"          // code hash → setup code
	conversations  bucketName = "conversations"   // ULID → a bucket with conversationSections
	pilotJournal   bucketName = "journal_pilot"   // sequence → a message that is not yet in its conversation's bucket
	credentials    bucketName = "credentials"     // token or desk hash → handle
	memberships    bucketName = "memberships"     // handle, "/", conversation → its expiry, for the inviter
	invitationKeys bucketName = "invitation_keys" // idempotency hash → conversation
	proposalIDs    bucketName = "proposal_ids"    // proposal → conversation
	news           bucketName = "news"            // handle, "/", inverted position → the conversation whose latest news is there
	waiting        bucketName = "waiting"         // handle, "/", expiry, conversation → the conversation, if handle has something to decide
	blocks         bucketName = "blocks"          // handle, "/", the blocked handle → block
	spentSecrets   bucketName = "spent_secrets"   // hash of a code, token or desk link → why it no longer works
	clients        bucketName = "clients"         // client id → a registered OAuth client
	grants         bucketName = "grants"          // handle, "/", ULID → grant
	grantSecrets   bucketName = "grant_secrets"   // hash of a code or token → its grant's key
)

var pilotBuckets = []bucketSpec{
	{name: accounts, since: 1, backup: everyKey, check: checkAccounts, erasedBy: "deleteAccount"},
	{name: setups, since: 1, backup: noKeys, check: checkSetups, erasedBy: "deleteSetup"},
	{name: pilotJournal, since: 2, backup: everyKey, check: checkPilotJournal, erasedBy: "dropFromJournal"}, // checked before the conversations
	{name: conversations, since: 1, backup: everyKey, check: checkConversations, sections: conversationSections, erasedBy: "deleteConversation"},
	{name: credentials, since: 1, backup: everyKey, index: true, erasedBy: "deleteAccount"},
	{name: memberships, since: 1, backup: everyKey, index: true, erasedBy: "deleteConversation"},
	{name: invitationKeys, since: 1, backup: everyKey, index: true, erasedBy: "deleteConversation"},
	{name: proposalIDs, since: 1, backup: everyKey, index: true, erasedBy: "deleteConversation"},
	{name: news, since: 2, backup: everyKey, index: true, erasedBy: "deleteConversation"},
	{name: waiting, since: 2, backup: everyKey, index: true, erasedBy: "deleteConversation"},
	{name: blocks, since: 2, backup: everyKey, check: checkBlocks, erasedBy: "deleteBlocksOf"},
	{name: spentSecrets, since: 2, backup: everyKey, check: checkSpent, erasedBy: "deleteSpent"},
	{name: clients, since: 2, backup: everyKey, check: checkClients, erasedBy: "deleteClient"},
	{name: grants, since: 2, backup: everyKey, check: checkGrants, erasedBy: "deleteGrant"},
	{name: grantSecrets, since: 2, backup: everyKey, index: true, erasedBy: "deleteGrant"},
}

// The sections that only a conversation's bucket has.
const (
	messageSection  section = 'm' // ULID → message
	proposalSection section = 'p' // ULID → proposal
)

// conversationSections lists what a conversation's bucket holds.
var conversationSections = []sectionSpec{
	{logSection, decodesAs[relay.Event]},
	{headerSection, decodesAs[relay.Conversation]},
	{retrySection, namesAKey},
	{messageSection, decodesAs[relay.Statement]},
	{proposalSection, decodesAs[relay.Statement]},
}

const (
	accountDeadline      deadlineKind = 'a' // a nudge is due, or a notice or request expires
	conversationDeadline deadlineKind = 'c' // the conversation is purged
	setupDeadline        deadlineKind = 's' // the setup code expires
	spentDeadline        deadlineKind = 'x' // the spent secret is forgotten
	clientDeadline       deadlineKind = 'o' // the OAuth client's registration ends
	grantDeadline        deadlineKind = 'g' // the grant expires
)

var pilotDeadlines = []deadlineSpec{
	{kind: accountDeadline, backedUp: true, handle: (*txn).sweepAccount},
	{kind: conversationDeadline, backedUp: true, handle: (*txn).sweepConversation},
	{kind: setupDeadline, backedUp: false, handle: (*txn).sweepSetup},
	{kind: spentDeadline, backedUp: true, handle: (*txn).deleteSpent},
	{kind: clientDeadline, backedUp: true, handle: (*txn).deleteClient},
	{kind: grantDeadline, backedUp: true, handle: (*txn).sweepGrant},
}
