// The desk's settings: who decides, the directory, blocks, nudges and this device.

import { pilot } from "../common/api.js";
import { byId, el, inputById, show } from "../common/dom.js";
import { attempt, button, onSubmit } from "../common/forms.js";
import { nudgeForm, stopNotifyingHere } from "../common/nudge.js";
import { storageWorks } from "../common/storage.js";
import { assistantList } from "./assistants.js";
import { deleteAccount, leaveDevice } from "./decisions.js";
import { liveList } from "./list.js";
import { forgetDesk, rememberDesk, rememberedDesk } from "./remembered.js";

/** @import { Desk } from "./desk.js" */
/** @import { Account, Overview } from "./records.js" */

const nudgePath = `${pilot}/desk/nudge`;

/**
 * @param {Desk} desk
 * @param {string} secret
 * @returns {(overview: Overview) => void}
 */
export function settings(desk, secret) {
  const change = (/** @type {object} */ changes) => desk.write("POST", "/desk/settings", changes);
  const showOnlyPerson = savedSwitch("only-person", (on) => change({ only_person: on }));
  const showOnlyInvites = savedSwitch("only-person-invites", (on) => change({ only_person_invites: on }));
  const showListed = savedSwitch("listed", (on) => change({ unlisted: !on }));
  const showNudge = nudgeForm({ path: nudgePath, secret, save: (url) => change(url ? { nudge_url: url } : { stop_nudges: true }) });
  const showBlocks = blockList(desk);
  const showRemembered = rememberChoice(secret);

  assistantList(desk);
  byId("to-settings").onclick = () => byId("settings").scrollIntoView();
  byId("clear-device").onclick = () => leaveDevice(desk, () => stopNotifyingHere(nudgePath, secret));
  byId("delete-account").onclick = () => deleteAccount(desk);

  return (overview) => {
    showOnlyPerson(overview.only_person);
    showOnlyInvites(overview.only_person_invites);
    show("directory", overview.directory);
    showListed(!overview.unlisted);
    showNudge(overview.nudge_url);
    showBlocks(overview.blocks);
    showRemembered(overview.account);
  };
}

/**
 * A switch that moves only once the change is saved, so it never promises too much.
 * @param {string} id
 * @param {(on: boolean) => Promise<unknown>} save
 */
function savedSwitch(id, save) {
  const toggle = inputById(id);
  toggle.onchange = () => {
    const wanted = toggle.checked;
    toggle.checked = !wanted;
    attempt(/** @type {HTMLElement} */ (toggle.closest(".card")), async () => {
      await save(wanted);
      toggle.checked = wanted;
    });
  };
  return (/** @type {boolean} */ on) => (toggle.checked = on);
}

/** @param {Desk} desk */
function blockList(desk) {
  const form = byId("blocks");
  const field = inputById("block-handle");
  onSubmit(form, async () => {
    await desk.write("POST", "/blocks", { handle: field.value });
    field.value = "";
  });
  return liveList(byId("blocked"), ({ handle }) => handle, (/** @type {{handle: string}} */ { handle }) =>
    el("li", "with-action", el("span", "words", `@${handle}`),
      button("Unblock", "small", () => attempt(form, () => desk.write("DELETE", `/desk/blocks/${handle}`)), `@${handle}`)));
}

/**
 * The switch in the settings, and the offer under the conversations.
 * @param {string} secret
 */
function rememberChoice(secret) {
  /** @type {Account} */
  let account;
  const remember = async (/** @type {boolean} */ on) => {
    if (on) rememberDesk({ secret, ...account });
    else forgetDesk();
    draw();
  };
  const showSwitch = savedSwitch("remember", remember);
  function draw() {
    const remembered = rememberedDesk()?.secret === secret;
    showSwitch(remembered);
    show("remember-offer", storageWorks && !remembered);
  }
  byId("remember-now").onclick = () => attempt(byId("remember-offer"), () => remember(true));
  return (/** @type {Account} */ current) => {
    account = current;
    draw();
  };
}
