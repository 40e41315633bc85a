// Naming who did something, and whether it was the person or their assistant.

import { plainWords } from "./words.js";

/** @import { Account, Actor } from "./records.js" */

/**
 * @param {{from: string, as?: Actor}} step
 * @param {Account} other the other party
 */
export function who({ from, as }, other) {
  if (as === "operator") return "The operator";
  if (from !== other.handle) return as === "person" ? "You" : as === "agent" ? "Your assistant" : "Your side";
  return as === "person" ? `${nameOf(other)}, in person,` : as === "agent" ? `${nameOf(other)}’s assistant` : `${nameOf(other)}’s side`;
}

/**
 * The same, where no verb follows.
 * @type {typeof who}
 */
export const byline = (step, other) => who(step, other).replace(/,$/, "");

/**
 * A name in a right-to-left script is isolated, so that it cannot reorder the sentence around it.
 * @param {Account} account
 */
export function nameOf({ label }) {
  const name = plainWords(label);
  return /[\u0590-\u08ff]/.test(name) ? `\u2068${name}\u2069` : name;
}

/** @param {Account} account */
export const fullName = (account) => (account.label === account.handle ? `@${account.handle}` : `${nameOf(account)} (@${account.handle})`);
