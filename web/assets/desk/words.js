// Pilot stores text as it was sent. A person must see all of what they approve,
// so characters that hide or reorder text are drawn as their code points.

import { el } from "../common/dom.js";

// A joiner or a selector is left alone only where it does its ordinary work.
const atWork = [
  /[\t\n\r]/u,
  /(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]|\ufe0f\u20e3/u,
  /(?<=\p{Extended_Pictographic}\ufe0f?|\p{Emoji_Modifier})\u200d\p{Extended_Pictographic}/u,
  /(?<=[\u0620-\u0dff])[\u200c\u200d]/u, // from Arabic to Sinhala
].map((pattern) => pattern.source).join("|");
const hiddenCharacter = new RegExp(`((?!${atWork})[\\p{Cc}\\p{Default_Ignorable_Code_Point}])`, "u");

/** @param {string} text */
export function words(text) {
  return el("span", "words", ...text.split(hiddenCharacter).map((part, i) => (i % 2 ? el("span", "tag warning", codePoint(part)) : part)));
}

/** @param {string} character */
const codePoint = (character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/** @param {Record<string, string>} terms each name and its text */
export function facts(terms) {
  return el("dl", "facts", ...Object.entries(terms).flatMap(([name, text]) => [el("dt", "", name), el("dd", "", words(text))]));
}

/** @param {string} summary of a proposal */
export const exactText = (summary) => el("blockquote", "exact", words(summary));
