// The system's browsers, set up to look up no name and to connect to nothing but the test's pages.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium, firefox } from "playwright-core";

/** The program that the variable names, or else the first on the path. */
function findProgram(variable, names) {
  const onPath = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const path = process.env[variable] ?? onPath.find(existsSync);
  if (!path) throw new Error(`install ${names[0]}, or set ${variable} to a browser's path`);
  return path;
}

const launchers = {
  chromium: () =>
    chromium.launch({
      executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    }),
  // This channel speaks WebDriver BiDi, and so needs no patched Firefox.
  firefox: () =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
      // Without this, a release ignores `services.settings.server`.
      env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
      firefoxUserPrefs: {
        "browser.region.network.url": "",
        "dom.push.connection.enabled": false,
        "network.captive-portal-service.enabled": false,
        "network.dns.disabled": true,
        "network.proxy.type": 0,
        "network.trr.mode": 5,
        "services.settings.server": "data:,#remote-settings-dummy/v1",
      },
    }),
};

/** Chromium, unless ECSD_BROWSER is `firefox`. */
export function launchBrowser() {
  const launch = launchers[process.env.ECSD_BROWSER ?? "chromium"];
  if (!launch) throw new Error(`ECSD_BROWSER must be ${Object.keys(launchers).join(" or ")}`);
  return launch();
}
