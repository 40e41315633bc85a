package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/matryer/is"
)

func TestSetUpThenApproveAtTheDesk(t *testing.T) {
	inBrowser(t)
	is := is.New(t)
	handle, code := setupCode(t, "ana", "Ana Silva")
	setup := visit(t, shared.url+"/setup#"+code)
	setup.audit("setup")
	setup.click("#redeem", "Set up my account")
	setup.sees("h1", "Welcome, Ana Silva")
	ana := agent{t: t, secret: setup.text("#token"), handle: handle}
	setup.audit("setup-done")

	b := visit(t, setup.text("#desk-address"))
	b.sees("#no-conversations", "Nothing yet")
	b.audit("desk-empty")

	setup.do(chromedp.Reload())
	setup.seesNo("#token")
	setup.fill("#code", " "+shared.url+"/setup#"+code)
	setup.click("#redeem", "Set up my account")
	setup.sees("#redeem .problem", "already used")

	ben := account(t, "ben", "Ben Okafor")
	dinner := ben.invite(ana, "Find an evening for dinner", "Free evenings next week, and nothing else")
	b.click("#conversations", "Accept")
	b.sees("dialog", "Free evenings next week, and nothing else")
	b.confirm("Accept")
	is.Equal(ben.state(dinner).Conversation.Status, "accepted")

	ben.tell(dinner, "Would Thursday suit Ana?")
	b.click("#conversations", "Messages")
	b.sees(".message", "Would Thursday suit Ana?")
	ana.tell(dinner, "Yes, any time after seven.")
	proposal := ben.propose(dinner, "Dinner on Thursday at 19:30, at the place by the station")
	ben.approve(proposal)
	b.sees(".message.own", "after seven")
	b.sees(".proposal", "Approved by @"+ben.handle)

	b.click(".proposal", "Approve")
	b.sees("dialog", "Dinner on Thursday at 19:30")
	b.audit("desk-approve")
	is.True(!ben.state(dinner).Proposals[0].FullyApproved)
	b.confirm("Approve")
	is.True(ben.state(dinner).Proposals[0].FullyApproved)

	b.click(".proposal", "Download receipt")
	is.Equal(b.downloaded("parley-receipt-"+proposal+".jws"), ben.call("GET", pilot+"/proposals/"+proposal+"/receipt", nil).Receipt)
	b.click(".proposal", "Download keys")
	is.True(strings.Contains(b.downloaded("parley-keys.json"), "Ed25519"))
	b.counts(".message", 2)
	b.audit("desk")
}

func TestOnlyThePersonAcceptsAndApproves(t *testing.T) {
	inBrowser(t)
	is := is.New(t)
	ana, ben := account(t, "ana", "Ana Silva"), account(t, "ben", "Ben Okafor")
	b := visit(t, ana.Desk)
	b.click("#control", "Only I accept and approve")
	b.counts("#only-person:checked", 1)

	sale := ben.invite(ana, "Sell the bicycle", "Price and pick-up time")
	is.Equal(ana.accept(sale).Error.Code, "person_must_confirm")
	b.sees("#requests", "Price and pick-up time")
	b.click("#requests", "Accept")
	b.confirm("Accept")
	b.seesNo("#asking")

	proposal := ben.propose(sale, "120 euros, collected on Saturday morning")
	ben.approve(proposal)
	is.Equal(ana.approve(proposal).Error.Code, "person_must_confirm")
	is.Equal(ana.try("DELETE", pilot+"/me", nil).Error.Code, "person_must_confirm")
	b.sees("#requests", "120 euros, collected on Saturday morning")
	b.sees("#requests", "Delete your account?")
	b.audit("desk-requests")

	b.click("#requests", "Approve")
	b.confirm("Approve")
	b.counts("#requests article", 1)
	b.click("#requests", "Dismiss")
	b.seesNo("#asking")
	is.True(ana.state(sale).Proposals[0].FullyApproved)

	b.click("#control", "Only I accept and approve")
	b.seesNo("#only-person:checked")
	is.Equal(ana.approve(ben.propose(sale, "With the lock")).HTTPStatus, 200)
}

func TestDeclineRevokeAndDeleteAtTheDesk(t *testing.T) {
	inBrowser(t)
	is := is.New(t)
	ana, ben := account(t, "ana", "Ana"), account(t, "ben", "Ben")
	received, sent := ben.invite(ana, "Theirs", "Anything"), ana.invite(ben, "Mine", "Little")
	b := visit(t, ana.Desk)
	b.click("#conversations", "Decline")
	b.confirm("Decline")
	b.sees("#conversations", "Declined")
	b.click("#conversations", "Revoke")
	b.confirm("Revoke")
	is.Equal(ben.state(received).Conversation.Status, "declined")
	is.Equal(ben.state(sent).Conversation.Status, "revoked")

	b.click("aside", "Delete account")
	b.confirm("Delete for good")
	b.sees("h1", "Your account is deleted")
	is.Equal(ana.try("GET", pilot+"/me", nil).HTTPStatus, 401)
	b.do(chromedp.Reload())
	b.sees("#dead-end", "revoked or replaced")
}

func TestDeskSetsANudge(t *testing.T) {
	inBrowser(t)
	ana := account(t, "ana", "Ana")
	person := agent{t: t, secret: secretOf(ana.Desk)}
	checkNudgeForm(visit(t, ana.Desk), func() string { return person.call("GET", pilot+"/desk", nil).NudgeURL })
}

func TestDeskReachesPastFifty(t *testing.T) {
	inBrowser(t)
	ana, ben := account(t, "ana", "Ana"), account(t, "ben", "Ben")
	var newest string
	for i := range 51 {
		newest = ana.invite(ben, fmt.Sprintf("Plan %d.", i), "Dates")
	}
	ben.accept(newest)
	for i := range 52 {
		ben.tell(newest, fmt.Sprintf("Line %d.", i))
	}
	b := visit(t, ana.Desk)
	b.click("#conversations", "Messages")
	b.counts(".message", 50)
	b.click("#conversations", "Show earlier messages")
	b.sees(".message:first-child", "Line 0.")
	for i := range 51 {
		ben.tell(newest, fmt.Sprintf("Later %d.", i))
	}
	b.sees(".message:last-child", "Later 50.")
	b.counts(".message", 103)

	b.click("#desk", "Show older")
	b.sees("#conversations h3", "Plan 0.")
	b.counts("#conversations article", 1)
	b.click("#desk", "Back to the newest")
	b.counts("#conversations article", 50)
}

// A read of the desk silences nudges, so it must mean that someone is looking.
func TestAHiddenDeskReadsNothing(t *testing.T) {
	inBrowser(t)
	ana, ben := account(t, "ana", "Ana"), account(t, "ben", "Ben")
	b := visit(t, ana.Desk)
	b.sees("#connection", "Live")
	evaluate[bool](b, `window.hiddenReads = 0; const real = fetch;
		window.fetch = (...args) => (hiddenReads += document.hidden, real(...args)); true`)
	b.setHidden(true)
	ben.invite(ana, "While you were away", "Dates")
	b.setHidden(false)
	b.sees("#conversations", "While you were away")
	is.New(t).Equal(evaluate[int](b, "hiddenReads"), 0)
}
