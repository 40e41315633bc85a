// /setup: redeems a setup code, on a click, and shows its secrets once.

import { call, pilot } from "../common/api.js";
import { enableCopyButtons } from "../common/copy.js";
import { byId, inputById, setText, show } from "../common/dom.js";
import { onSubmit } from "../common/forms.js";
import { readFragment, showOnly } from "../common/page.js";

const setupCode = /su_[A-Z2-7]{26}/;
const fromLink = readFragment(setupCode);

enableCopyButtons();
inputById("code").value = fromLink ?? "";
show("code-field", !fromLink);

onSubmit(byId("redeem"), async () => {
  const typed = inputById("code").value;
  /** @type {{account: {handle: string, label: string}, token: string, desk: string}} */
  const { account, token, desk } = await call("POST", `${pilot}/setup`, { body: { code: typed.match(setupCode)?.[0] ?? typed } });
  history.replaceState(null, "", location.pathname);
  setText("greeting", `Welcome, ${account.label}`);
  setText("handle", `@${account.handle}`);
  setText("token", token);
  setText("desk-address", desk);
  byId("desk-link").setAttribute("href", desk);
  showOnly("after");
  byId("greeting").focus();
});
