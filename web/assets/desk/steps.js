// The words for each step of a conversation, on the screen and in a download.

import { el } from "../common/dom.js";
import { localTime } from "../common/time.js";
import { quoted, universalTime } from "./files.js";
import { byline, who } from "./who.js";
import { facts, plainWords, words } from "./words.js";

/** @import { Account, Conversation, Step } from "./records.js" */

/**
 * @param {Step} step
 * @param {Account} other
 * @param {(timestamp: string) => string} time
 */
export function sentence(step, other, time = localTime) {
  const until = step.expires_at ? ` until ${time(step.expires_at)}` : "";
  /** @type {Record<string, string | undefined>} */
  const verbs = {
    invitation: "sent the invitation",
    accepted: "accepted the invitation",
    declined: "declined the invitation",
    revoked: "ended the conversation",
    message: "wrote",
    proposal: "proposed",
    approval: step.agreed ? "approved, so it is agreed" : "approved",
    rejected: "rejected",
    withdrawn: "withdrew",
    replaced: "replaced this proposal",
    superseded: "replaced this agreement",
    extension: `asked to go on${until}`,
    extended: `agreed to go on${until}`,
    extension_declined: "called off the extension",
  };
  return `${who(step, other)} ${verbs[step.kind] ?? step.kind}`;
}

/**
 * Any step but a proposal.
 * @param {Step} step
 * @param {Account} other
 * @param {Conversation} conversation
 */
export function drawStep(step, other, { purpose, scope }) {
  const { kind, from, at, text, reason } = step;
  if (kind === "message") {
    return el("div", from === other.handle ? "message" : "message own",
      el("p", "byline", el("b", "words", byline(step, other)), el("span", "", localTime(at))),
      el("p", "bubble", words(text ?? "")));
  }
  return el("div", "step",
    el("p", "", `${localTime(at)} · ${sentence(step, other)}`),
    text && el("p", "about", words(text)),
    reason && facts({ Reason: reason }),
    kind === "invitation" && facts({ Purpose: purpose, "May share": scope }));
}

/**
 * The whole conversation as a text file.
 * @param {Conversation} conversation
 * @param {Account} other
 * @param {Step[]} steps
 */
export function transcript({ participants, purpose, scope, status }, other, steps) {
  const own = participants.find(({ handle }) => handle !== other.handle);
  const parts = [
    `Parley conversation between ${plainWords(participants.map(({ label, handle }) => `${label} (@${handle})`).join(" and "))}`,
    `Saved ${universalTime(Date.now())}${status === "accepted" || status === "pending" ? ", while it was still open" : ""}. "You" is @${own?.handle}.`,
    `Purpose:\n${quoted(purpose)}\nMay share:\n${quoted(scope)}`,
    ...steps.map((step) => [
      `${universalTime(step.at)}  ${sentence(step, other, universalTime)}`,
      step.text && quoted(step.text),
      step.reason && `  Reason:\n${quoted(step.reason)}`,
    ].filter(Boolean).join("\n")),
  ];
  return `${parts.join("\n\n")}\n`;
}
