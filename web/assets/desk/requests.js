// What the agent has asked its person to confirm.

import { el } from "../common/dom.js";
import { attempt, button, problemLine } from "../common/forms.js";
import { localTime } from "../common/time.js";
import { accept, approve, deleteAccount } from "./decisions.js";
import { exactText, facts } from "./words.js";

/** @import { AgentRequest, Desk } from "./desk.js" */

/**
 * @param {Desk} desk
 * @param {AgentRequest} request
 */
export function requestCard(desk, request) {
  const { title, body, confirm } = describe(desk, request);
  const dismiss = () => attempt(card, () => desk.write("DELETE", `/desk/requests/${request.id}`));
  /** @type {HTMLElement} */
  const card = el("article", "card stack attention",
    el("div", "", el("h3", "", title), el("p", "hint", `Asked at ${localTime(request.at)}`)),
    ...body,
    problemLine(),
    el("div", "row", confirm, button("Dismiss", "small", dismiss)));
  return card;
}

/**
 * @param {Desk} desk
 * @param {AgentRequest} request
 */
function describe(desk, request) {
  switch (request.kind) {
    case "accept": {
      const { conversation_id: id, with: other, purpose, scope } = request;
      return {
        title: `Accept an invitation from @${other}?`,
        body: [facts({ Purpose: purpose, "May share": scope })],
        confirm: button("Accept", "small primary", () => accept(desk, { id, other, purpose, scope })),
      };
    }
    case "approve": {
      const { proposal_id: id, with: other, purpose, summary } = request;
      return {
        title: `Approve a proposal with @${other}?`,
        body: [facts({ Purpose: purpose }), exactText(summary)],
        confirm: button("Approve", "small primary", () => approve(desk, { id, other, summary })),
      };
    }
    case "delete_account":
      return {
        title: "Delete your account?",
        body: [el("p", "", "If you did not ask for this, dismiss it: someone may have misled your assistant.")],
        confirm: button("Delete account", "small danger", () => deleteAccount(desk)),
      };
  }
}
