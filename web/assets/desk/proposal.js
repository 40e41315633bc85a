// A proposal, with who has approved it and, once both have, its receipt.

import { el } from "../common/dom.js";
import { download } from "../common/download.js";
import { attempt, button, problemLine } from "../common/forms.js";
import { localTime } from "../common/time.js";
import { approve } from "./decisions.js";
import { exactText } from "./words.js";

/** @import { Desk, Proposal } from "./desk.js" */

/**
 * @param {Desk} desk
 * @param {Proposal} proposal
 * @param {string} other the other party's handle
 * @param {boolean} active whether the conversation still takes approvals
 */
export function drawProposal(desk, { id, summary, author_handle, created_at, approved_by, fully_approved }, other, active) {
  const who = (/** @type {string} */ handle) => (handle === desk.handle ? "your side" : `@${handle}`);
  const approvals = fully_approved ? "Approved by both" : approved_by.length ? `Approved by ${who(approved_by[0])}` : "Not approved";
  const mayApprove = active && !approved_by.includes(desk.handle);
  return el("div", "proposal stack",
    el("p", "hint", `Proposed by ${who(author_handle)} · ${localTime(created_at)}`),
    exactText(summary),
    el("div", "row spread",
      el("span", fully_approved ? "tag good" : "tag", approvals),
      mayApprove && button("Approve", "small primary", () => approve(desk, { id, other, summary }))),
    fully_approved && drawReceipt(desk, id));
}

/**
 * @param {Desk} desk
 * @param {string} id
 */
function drawReceipt(desk, id) {
  const save = async () => {
    /** @type {{receipt: string}} */
    const { receipt } = await desk.read(`/proposals/${id}/receipt`);
    download(`parley-receipt-${id}.jws`, "application/jose", receipt);
  };
  /** @type {HTMLElement} */
  const part = el("div", "stack",
    el("div", "row",
      button("Download receipt", "small", () => attempt(part, save)),
      Object.assign(el("a", "button small", "Download keys"), { href: "/.well-known/jwks.json", download: "parley-keys.json" })),
    problemLine(),
    el("p", "hint", "A receipt is this server's signed statement, not your own signatures. Save the keys too, to check it later."));
  return part;
}
