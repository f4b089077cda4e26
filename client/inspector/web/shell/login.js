import { token } from "../core/api.js";
import { server, status } from "../core/connection.js";
import { byId, onSubmit, setNotice, typed } from "../core/dom.js";
import { view, writeUrl } from "../core/view.js";

/** Takes `#token=` out of the URL before anyone can copy it from there. */
function takeTokenFromUrl() {
  // URLSearchParams would read the plus signs of a Base64 token as spaces.
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (given === null) return;
  writeUrl();
  token.set(/^[!-~]*$/.test(given) ? given : "");
}

export function startLogin() {
  const dialog = typed("login", HTMLDialogElement);
  const input = typed("token", HTMLInputElement);
  view.watch(takeTokenFromUrl);
  onSubmit(byId("login-form"), () => token.set(input.value.trim()));
  input.oninput = () => setNotice(byId("login-error"), "");
  byId("unlock").onclick = () => dialog.showModal();
  server.watch((hello) => setNotice(byId("token-name"), hello?.token ?? ""));
  byId("token-name").onclick = () => token.set("");

  status.watch(({ state }) => {
    byId("locked").hidden = state !== "locked";
    if (state === "locked") {
      setNotice(byId("login-error"), token.value ? "The server does not accept that token." : "");
      if (!dialog.open) dialog.showModal();
      input.select();
    } else if (dialog.open) {
      input.value = "";
      dialog.close();
    }
  });
}
