// On a server where only members open rooms: the member's token, which this
// browser remembers once it has worked.

import { byId, inputById, show } from "../common/dom.js";
import { Refusal } from "../common/refusal.js";
import { forget, load, save } from "../common/storage.js";

export const memberTokenKey = "member token";
const membersOnly = document.getElementById("member-token") !== null;

if (membersOnly) {
  byId("member-forget").onclick = () => remember("");
  remember(load(memberTokenKey) ?? "");
}

/** @param {string} token empty to forget it */
function remember(token) {
  if (token) save(memberTokenKey, token);
  else forget(memberTokenKey);
  inputById("member-token").value = token;
  show("member-asked", !token);
  show("member-known", !!token);
}

/**
 * Opens a room with the member's token, if this server asks for one.
 * @template T
 * @param {(token?: string) => Promise<T>} open
 */
export async function asMember(open) {
  if (!membersOnly) return open();
  const token = inputById("member-token").value.match(/mc_[\w-]+/)?.[0] ?? "";
  try {
    const opened = await open(token);
    remember(token);
    return opened;
  } catch (error) {
    if (error instanceof Refusal && error.code === "members_only") remember("");
    throw error;
  }
}
