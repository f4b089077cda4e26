// Ways to an entity besides the rows: by handle or name, and by spawning it.

import { messageOf, post } from "../core/api.js";
import { canEdit, may, status } from "../core/connection.js";
import { byId, make, onSubmit, setNotice, typed } from "../core/dom.js";
import { schema, shortName } from "../core/schema.js";
import { goTo } from "../core/view.js";

export function startToolbar() {
  const find = typed("find-entity", HTMLInputElement);
  onSubmit(byId("find"), () => {
    goTo(find.value.trim());
    find.value = "";
    byId("panel").focus();
  });

  const template = typed("template", HTMLSelectElement);
  schema.watch((known) => {
    const templates = [...known.values()].filter(({ kind }) => kind === "template");
    const chosen = template.value;
    template.replaceChildren(
      make("option", { value: "" }, "Empty entity"),
      ...templates.map(({ name }) =>
        make("option", { value: name, selected: name === chosen }, shortName(name)),
      ),
    );
    template.hidden = templates.length === 0;
  });

  const showRefusal = (message = "") => setNotice(byId("spawn-error"), message);
  status.watch(() => {
    byId("spawn").hidden = !canEdit() || !may("spawn");
    find.placeholder = may("names") ? "Go to handle or name" : "Go to handle";
    showRefusal();
  });
  schema.watch(() => showRefusal());
  template.onchange = () => showRefusal();
  onSubmit(byId("spawn"), () => {
    showRefusal();
    post("spawn", {}, template.value).then(
      ({ entity }) => goTo(entity),
      (error) => showRefusal(`The last spawn failed: ${messageOf(error)}`),
    );
  });
}
