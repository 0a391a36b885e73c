// Nothing here connects or resolves: each address goes only to a pure function.
import { describe, expect, test } from "vitest";
import { mayConnect } from "../../src/support/address-guard.js";
import { listenersFor } from "../../src/workspace/shell/network/listeners.js";
import { routeTo } from "../../src/workspace/shell/network/policy.js";
import { networkSettings } from "../../src/workspace/shell/network/settings.js";
import { tempDir } from "../support/files.js";

const PUBLIC = "93.184.216.34";
const NAMES = {
  "site.example": [PUBLIC],
  "mixed.example": ["10.0.0.1", PUBLIC],
  "wiki.corp": ["10.0.0.1"],
  "metadata.example": ["169.254.169.254"],
  localhost: ["::1", "127.0.0.1"],
};

function route(url, policy = {}, asked = []) {
  const usual = {
    allowsPublic: true,
    hosts: [],
    setting: { zh: "web.allowHosts", en: "web.allowHosts" },
    proxies: { bypass: [] },
  };
  return routeTo(new URL(url), { ...usual, ...policy }, async (name) => {
    asked.push(name);
    return NAMES[name] ?? Promise.reject(new Error("not found"));
  });
}

function settingsOf(variables) {
  const env = { HOME: tempDir(), npm_config_globalconfig: "/dev/null", ...variables };
  return networkSettings(env, { isSecret: () => false, passesProxies: false });
}

describe("a route", () => {
  test.each([
    ["https://wiki.corp", "wiki.corp:443"],
    ["http://metadata.example", "metadata.example:80"],
    ["http://169.254.169.254", "169.254.169.254:80"],
    ["http://100.100.100.200", "100.100.100.200:80"],
    ["http://localhost:3000", "localhost:3000"],
    ["http://0x7f.1:3000", "127.0.0.1:3000"],
    ["https://[fd00::1]", "[fd00::1]:443"],
  ])("to %s is blocked, naming the host and the setting", async (url, host) => {
    await expect(route(url)).rejects.toThrow(
      `${host} is blocked: it is not a public address. The operator can allow it under web.allowHosts.`,
    );
  });

  test("has only the addresses that passed, from one look-up", async () => {
    const asked = [];
    expect(await route("https://mixed.example", {}, asked)).toEqual({ addresses: [PUBLIC] });
    expect(asked).toEqual(["mixed.example"]);
  });

  test("to a listed host holds for its port only", async () => {
    const hosts = [{ host: "wiki.corp", port: 8443 }];
    expect(await route("https://wiki.corp:8443", { hosts })).toEqual({ addresses: ["10.0.0.1"] });
    await expect(route("https://wiki.corp", { hosts })).rejects.toThrow("is blocked");
  });

  test("without public addresses, an unlisted name is not even looked up", async () => {
    const [policy, asked] = [{ allowsPublic: false, hosts: [{ host: "wiki.corp" }] }, []];
    for (const host of ["site.example", PUBLIC])
      await expect(route(`https://${host}`, policy, asked)).rejects.toThrow("it is not listed");
    expect(await route("https://wiki.corp", policy, asked)).toEqual({ addresses: ["10.0.0.1"] });
    expect(asked).toEqual(["wiki.corp"]);
  });

  test("through the operator's proxy asks for the checked address, and for a name only if it is listed", async () => {
    const { proxies } = settingsOf({ https_proxy: "proxy.corp:8080", no_proxy: ".mixed.example" });
    const policy = { proxies, hosts: [{ host: "far.example" }, { host: "wiki.corp" }] };
    const proxy = { host: "proxy.corp", port: 8080, usesTls: false, headers: {} };
    expect(await route("https://site.example", policy)).toEqual({ proxy, host: PUBLIC });
    expect(await route("https://far.example", policy)).toEqual({ proxy, host: "far.example" });
    expect(await route("https://wiki.corp", policy)).toEqual({ addresses: ["10.0.0.1"] });
    for (const url of ["https://mixed.example", "https://site.example:5432", "http://site.example"])
      expect(await route(url, policy)).toEqual({ addresses: [PUBLIC] });
    for (const host of ["unknown.example", "metadata.example"])
      await expect(route(`https://${host}`, policy)).rejects.toThrow("is blocked");
  });
});

test("a public address of this machine or its LAN does not count as public", () => {
  const passes = (address) =>
    mayConnect(new URL("http://a/"), address, [], [`${PUBLIC}/32`, "2400:3200::5/64"]);
  expect([PUBLIC, "2400:3200::9", "93.184.216.35"].map(passes)).toEqual([false, false, true]);
});

describe("the operator's settings", () => {
  test("list each registry with its port, and not the proxy", () => {
    const { registries } = settingsOf({
      npm_config_registry: "http://ann:pw@npm.corp:4873/",
      GOPROXY: "https://go.corp|https://goproxy.cn,direct",
      https_proxy: "http://proxy.corp:8080",
      npm_config_proxy: "http://proxy.corp:8080",
    });
    expect(registries.filter(({ host }) => /corp|goproxy/.test(host))).toEqual([
      { host: "go.corp", port: 443 },
      { host: "goproxy.cn", port: 443 },
      { host: "npm.corp", port: 4873 },
    ]);
  });

  test.each([
    ["/repository/npm-proxy-internal/", true],
    ["/artifactory/api/pypi/myTeamPackages_2024/simple", true],
    ["/whl/nightly-cu121/", true],
    ["/1a2B3c-XyZ9qL0mNpR4s/team/", false],
    ["/auth/3f2504e0-4f89-11d3-9a0c-0305e82c3301/npm/", false],
    ["/KqLmZxWvTpRnYbHd/org/", false],
  ])("a registry's path %s is passed on: %s", (path, isPassed) => {
    const { PIP_INDEX_URL } = settingsOf({ PIP_INDEX_URL: `https://pip.corp${path}` }).variables;
    expect([PIP_INDEX_URL.endsWith(path), PIP_INDEX_URL.includes("/TOKEN-WITHHELD/")]).toEqual([
      isPassed,
      !isPassed,
    ]);
  });
});

test("the relay listens for a range, an address and a name, and leaves a service its own port", () => {
  const hosts = [
    { host: "10.0.0.5", port: 7000 },
    { host: "10.1.0.0/16" },
    { host: "db.corp", port: 7001 },
    { host: "git.corp", port: 3000 },
  ];
  const { listeners, namePorts } = listenersFor(hosts, [], 3000);
  expect(listeners).toContainEqual({ address: "10.0.0.5", port: 7000 });
  expect(listeners).toContainEqual({ address: "::", port: 5432 });
  expect([7001, 3000].map((port) => namePorts.includes(port))).toEqual([true, false]);
});
