// The conversation as a text file.

import { warningsOf } from "./log.js";

/** @import { Entry } from "./envelope.js" */

/** @typedef {{purpose: string, entries: Entry[], outcome: string}} Transcript */

/** @param {Transcript} transcript */
export function transcriptText({ purpose, entries, outcome }) {
  const parts = [
    `Parley transcript from ${location.host}`,
    `Purpose\n${quoted(purpose)}`,
    ...entries.map(entryText),
    outcome && `Outcome\n${quoted(outcome)}`,
  ];
  return parts.filter(Boolean).join("\n\n") + "\n";
}

/** @param {Entry} entry */
function entryText(entry) {
  if ("what" in entry) return lines(`${entry.at} ${entry.what}`, quoted(entry.summary));
  const notes = [...(entry.done ? ["Done"] : []), ...warningsOf(entry)].map((note) => ` [${note}]`).join("");
  const name = JSON.stringify(entry.name.replace(/\s+/g, " "));
  return lines(`${entry.at} Seat ${entry.seat}, ${name}, via ${entry.via}${notes}`, quoted(entry.text), entry.data && `Data\n${quoted(entry.data)}`);
}

/** @param {(string | undefined)[]} parts */
const lines = (...parts) => parts.filter(Boolean).join("\n");

/**
 * Marks every line of someone's words, so that none can pass for a heading of ours.
 * @param {string} [words]
 */
const quoted = (words) => words && words.split(/\r\n|[\n\r\u2028\u2029]/).map((line) => `> ${line}`).join("\n");
