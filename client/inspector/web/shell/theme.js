import { byId, make } from "../core/dom.js";
import { Signal } from "../core/signal.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");
const chosenTheme = () => localStorage.getItem("theme") ?? systemTheme();

export const theme = new Signal(chosenTheme());

/** Switching to the system's theme goes back to following the system. */
export function switchTheme() {
  const other = theme.value === "dark" ? "light" : "dark";
  if (other === systemTheme()) localStorage.removeItem("theme");
  else localStorage.setItem("theme", other);
  theme.set(other);
}

/**
 * A colour of styles/base.css, for a canvas.
 * @param {string} name
 */
export function themeColour(name) {
  const probe = document.body.appendChild(make("span"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

export function startTheme() {
  theme.watch((name) => (document.documentElement.style.colorScheme = name));
  systemIsDark.addEventListener("change", () => theme.set(chosenTheme()));
  byId("theme").addEventListener("click", switchTheme);
}
