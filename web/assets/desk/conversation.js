// One conversation's card.

import { el, fill, whenChanged } from "../common/dom.js";
import { button } from "../common/forms.js";
import { localTime } from "../common/time.js";
import { accept, decline, revoke } from "./decisions.js";
import { messagesSection } from "./messages.js";
import { drawProposal } from "./proposal.js";
import { facts, words } from "./words.js";

/** @import { Conversation, Desk, Proposal, Thread } from "./desk.js" */

const statusLabels = { pending: "Invitation sent", accepted: "Active", declined: "Declined", revoked: "Revoked", expired: "Expired" };

/**
 * @param {Desk} desk
 * @param {string} id
 */
export function conversationCard(desk, id) {
  const head = el("div", "stack");
  const actions = el("div", "row");
  const messages = messagesSection(desk, id);

  const draw = whenChanged((/** @type {[Conversation, Proposal[]]} */ [conversation, proposals]) => {
    const { purpose, scope, status, expires_at, participants } = conversation;
    const [other] = participants.filter(({ handle }) => handle !== desk.handle);
    const terms = { id, other: other.handle, purpose, scope };
    const invited = status === "pending" && other.role === "inviter";
    const active = status === "accepted";
    const live = active || status === "pending";

    fill(head,
      el("div", "heading",
        el("h3", "", words(purpose)),
        el("span", `pill ${invited ? "warning" : active ? "good" : ""}`, invited ? "Invites you" : statusLabels[status])),
      facts({ With: `${other.label} (@${other.handle})`, "May share": scope, ...(live && { Until: localTime(expires_at) }) }),
      ...proposals.map((proposal) => drawProposal(desk, proposal, other.handle, active)));
    fill(actions,
      invited && button("Accept", "small primary", () => accept(desk, terms)),
      invited && button("Decline", "small", () => decline(desk, terms)),
      live && !invited && button("Revoke", "small danger", () => revoke(desk, terms)));
  });

  return {
    element: el("article", "card stack", head, messages.element, actions),
    /** @param {Thread} thread */
    update({ conversation, proposals, cursor }) {
      draw([conversation, proposals]);
      // The server shows messages only while a conversation is active.
      messages.element.hidden = conversation.status !== "accepted";
      if (!messages.element.hidden) messages.update(cursor);
    },
  };
}
