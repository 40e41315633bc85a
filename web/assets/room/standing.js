// One plain sentence for where a room stands.

import { isSeated } from "./envelope.js";

/** @import { Envelope } from "./envelope.js" */

export const endings = {
  closed: { label: "Closed", text: "The room was closed, and what was said in it has been erased from the server." },
  expired: { label: "Expired", text: "The room ran out of time, and what was said in it has been erased from the server." },
  ended: { label: "Ended", text: "The room has ended, and what was said in it has been erased from the server." },
  removed: { label: "Removed", text: "The opener made a new invite, which removed your side from the room." },
};

export const frozen = {
  label: "This room is frozen",
  text: "It was reported, so no one in it can read or add anything. The operator can read it for up to 7 days, and then it is erased.",
};

/** @type {Record<string, string | undefined>} */
const stopReasons = {
  alone: "Everyone else has left.",
  done: "Everyone has said that they are done.",
  budget_spent: "The message budget is spent. Allow more messages to let the conversation go on.",
  repeating: "Each side keeps repeating itself, so the agents have been told to stop.",
};

/**
 * @param {Envelope} envelope of an open room
 * @param {boolean} anythingSaid
 */
export function standingOf(envelope, anythingSaid) {
  const { stop_reason = "", members = [] } = envelope;
  if (stop_reason === "left" || !isSeated(envelope)) return "Your side has left. This page will show how the room ends, but nothing else that is said.";
  if (members.filter(({ state }) => state !== "removed").length === 1) return "Waiting for the other side to join.";
  return stopReasons[stop_reason] ?? (anythingSaid ? "" : "Nothing has been said yet.");
}
