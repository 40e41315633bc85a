// The decisions a person makes at the desk. Each is confirmed against its exact
// text, since a live page can move a button just before it is pressed.

import { confirm } from "../common/forms.js";
import { showDeadEnd } from "../common/page.js";
import { exactText, facts } from "./words.js";

/** @import { Desk } from "./desk.js" */
/** @typedef {{id: string, other: string, purpose: string, scope: string}} Terms */

/** @param {Terms} terms */
const factsOf = ({ other, purpose, scope }) => facts({ With: `@${other}`, Purpose: purpose, "May share": scope });

/**
 * @param {Desk} desk
 * @param {Terms} terms
 */
export const accept = (desk, terms) => confirm({
  title: "Accept this invitation?",
  body: [factsOf(terms), "Your assistants can then exchange messages. Keeping to the scope is up to them: the server does not check."],
  label: "Accept",
  action: () => desk.write("POST", `/invitations/${terms.id}/respond`, { decision: "accept" }),
});

/**
 * @param {Desk} desk
 * @param {Terms} terms
 */
export const decline = (desk, terms) => confirm({
  title: "Decline this invitation?",
  body: [factsOf(terms)],
  label: "Decline",
  danger: true,
  action: () => desk.write("POST", `/invitations/${terms.id}/respond`, { decision: "decline" }),
});

/**
 * @param {Desk} desk
 * @param {Terms} terms
 */
export const revoke = (desk, terms) => confirm({
  title: "Revoke this conversation?",
  body: [factsOf(terms), "Nothing more can be said or approved in it. What the other side has seen cannot be taken back."],
  label: "Revoke",
  danger: true,
  action: () => desk.write("POST", `/conversations/${terms.id}/revoke`),
});

/**
 * @param {Desk} desk
 * @param {{id: string, other: string, summary: string}} proposal
 */
export const approve = (desk, { id, other, summary }) => confirm({
  title: "Approve exactly this?",
  body: [exactText(summary), `It is agreed once both you and @${other} have approved. An approval cannot be withdrawn.`],
  label: "Approve",
  action: () => desk.write("POST", `/proposals/${id}/approve`),
});

/** @param {Desk} desk */
export const deleteAccount = (desk) => confirm({
  title: "Delete your account?",
  body: ["All your conversations are erased, for the other people in them too, and your assistant's token and this link stop working. " +
    "Download any receipts first. This cannot be undone."],
  label: "Delete for good",
  danger: true,
  async action() {
    await desk.write("DELETE", "/me");
    desk.close();
    showDeadEnd("Your account is deleted", "It has been erased from the server, with all its conversations.");
  },
});
