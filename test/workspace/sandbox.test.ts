import { describe, expect, test } from "vitest";
import { seatbeltProfile } from "../../src/workspace/shell/seatbelt.js";
import { unavailableMessage } from "../../src/workspace/shell/unavailable.js";

describe("the advice after a failed trial", () => {
  test.for([
    ["linux", 127, "supervisor: line 12: bwrap: command not found", "apt install bubblewrap"],
    ["linux", 1, "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "AppArmor"],
    ["linux", 1, "bwrap: No permissions to create new namespace", "user.max_user_namespaces"],
    ["darwin", 71, "sandbox-exec: sandbox_apply: Operation not permitted", "sandbox_apply"],
    ["win32", 1, "spawn ENOENT", "Linux or macOS"],
  ])("on %s, status %s and %j get their own advice", ([platform, exitCode, output, advice]) => {
    expect(unavailableMessage(platform, { exitCode, output, timedOut: false }).en).toContain(advice);
  });
});

describe("the profile for macOS", () => {
  const layers = [
    { path: "/usr/lib", access: "read" },
    { path: "/usr/lib/crew", access: "hide-folder" },
    { path: '/usr/lib/crew/a") (allow default) \\', access: "write" },
  ];

  const offline = { connect: [], sockets: "/tmp/own" };

  test("denies by default, lets the innermost rule come last, and quotes paths", () => {
    const lines = seatbeltProfile(layers, offline).split("\n");
    expect(lines.slice(0, 2)).toEqual(["(version 1)", "(deny default)"]);
    expect(lines.slice(-4)).toEqual([
      '(allow file-read* (subpath "/usr/lib"))',
      '(deny file-write* (subpath "/usr/lib"))',
      '(deny file-read-data file-read-xattr file-write* (subpath "/usr/lib/crew"))',
      String.raw`(allow file-read* file-write* (subpath "/usr/lib/crew/a\") (allow default) \\"))`,
    ]);
  });

  test("allows only the given ports of loopback, and the sockets in its own folder", () => {
    const rules = (network) => seatbeltProfile(layers, network).match(/\(allow network.*/g);
    const sockets = '(allow network-outbound (remote unix-socket (subpath "/tmp/own")))';
    expect(rules(offline)).toEqual([sockets]);
    expect(rules({ ...offline, connect: [4000], listen: 5000 })).toEqual([
      sockets,
      '(allow network-outbound (remote ip "localhost:4000"))',
      '(allow network-bind network-inbound (local ip "localhost:5000"))',
    ]);
  });
});
