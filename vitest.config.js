import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** These take a minute or so each, and one that started last would leave a core idle. */
const SLOW = /flows|chaos|postgres|services|processes|pm2|playground|agents|project\.|browser/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => Number(SLOW.test(moduleId.slice(moduleId.lastIndexOf("/test/"))));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/build.ts",
    // Many tests wait for other processes, so even two cores keep four workers busy.
    maxWorkers: Math.max(availableParallelism() - 1, 4),
    sequence: { sequencer: SlowFirst },
    // No test mocks a module, so a worker loads each one once, for all of its files.
    isolate: false,
    unstubEnvs: true,
    // What is plain JavaScript already needs no transform.
    server: { deps: { external: [/\/dist\//] } },
    // Tests wait on conditions; these bounds only end one that hangs.
    testTimeout: 150_000,
    hookTimeout: 150_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    // The Feishu SDK sends even loopback requests through a proxy.
    env: { no_proxy: "127.0.0.1,localhost", NO_PROXY: "127.0.0.1,localhost" },
  },
});
