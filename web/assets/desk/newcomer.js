// The consent page's form for someone who has a setup code and no account yet.

import { enableCopyButtons } from "../common/copy.js";
import { byId, inputById, setText, show } from "../common/dom.js";
import { attempt, onSubmit } from "../common/forms.js";
import { earlierAttempt, forgetAttempt } from "./redeem.js";
import { rememberedDesk } from "./remembered.js";
import { restoreForm, submitCode } from "./setup-form.js";

/**
 * @param {(deskLink: string) => void} onRedeemed
 * @returns {() => void} throws while a newcomer has not said that the desk link is saved
 */
export function newcomerForm(onRedeemed) {
  const form = byId("redeem");
  let redeemedCode = "";

  const submit = () => submitCode((code, { account, token, desk }) => {
    redeemedCode = code;
    setText("greeting", `Welcome, ${account.label} (@${account.handle})`);
    setText("desk-address", desk);
    setText("token", token);
    for (const id of ["redeem", "known"]) show(id, false);
    show("welcome");
    onRedeemed(desk);
    byId("greeting").focus();
  });

  enableCopyButtons();
  onSubmit(form, submit);
  const unfinished = earlierAttempt();
  if (unfinished && !rememberedDesk()) {
    restoreForm(unfinished);
    attempt(form, submit);
  }

  return () => {
    if (!redeemedCode) return;
    if (!inputById("saved").checked) throw new Error("Save your desk link first, and tick the box. It is your only way back to your desk.");
    forgetAttempt(redeemedCode);
  };
}
