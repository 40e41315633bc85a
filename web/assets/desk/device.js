// What the desk keeps on this device for one account: receipts, and unsent drafts.

import { forget, keys } from "../common/storage.js";
import { memberTokenKey } from "../room/member-token.js";
import { forgetAttemptsOf } from "./redeem.js";
import { forgetDesk, rememberedDesk } from "./remembered.js";

/**
 * @param {string} handle
 * @param {"receipt" | "draft"} kind
 * @param {string} id left out for the start of all such keys
 */
export const deviceKey = (handle, kind, id = "") => `account ${handle} ${kind} ${id}`;

/** @param {string} handle */
export function clearDevice(handle) {
  keys(`account ${handle} `).forEach(forget);
  forget(memberTokenKey);
  forgetAttemptsOf(handle);
  if (rememberedDesk()?.handle === handle) forgetDesk();
}
