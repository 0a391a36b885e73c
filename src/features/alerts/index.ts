import { CREW_CHAT } from "../../core/state.js";
import { gauge } from "../../runtime/extensions/metrics.js";
import type { Feature } from "../../runtime/feature.js";
import { repeat } from "../../runtime/repeat.js";
import { ALERTS, openProblems, type Problem } from "./incidents.js";
import { monitorOf } from "./monitor.js";
import { problemText } from "./words.js";

/** Tells the admins when a bot stays down or a model's key fails, and when that is over. */
export const alerts: Feature = {
  name: "alerts",
  start(runtime) {
    const monitor = monitorOf(runtime);
    void repeat(runtime, monitor.periodMs, "check for incidents", () => monitor.check(), 0);
  },
  stop: (runtime) =>
    monitorOf(runtime)
      .stop()
      .catch((err: unknown) => runtime.log.error({ err }, "could not store the incidents")),
  onEndpointResult: (result, runtime) => monitorOf(runtime).sawCall(result),

  async metrics({ store }) {
    const open = openProblems(await store.readDocument(CREW_CHAT, ALERTS, "all"));
    const samples = ["bot", "model"].map((kind) => ({
      labels: { kind },
      value: open.filter((problem) => problem.kind === kind).length,
    }));
    return [gauge("open_incidents", "Bots that stay down, and model keys that fail.", samples)];
  },
  async status({ store, crew }) {
    const open = openProblems(await store.readDocument(CREW_CHAT, ALERTS, "all"));
    return {
      lines: open.map((problem) => `Open incident: ${problemText(problem, "en", crew.timezone)}`),
      fields: { incidents: open.length > 0 ? open.map(incidentView) : undefined },
    };
  },
};

/** Scripts depend on this shape, so it names each field of what is stored. */
function incidentView(problem: Problem): object {
  const { kind, cause, since, detail } = problem;
  const subject =
    problem.kind === "bot" ? { bot: problem.bot } : { host: problem.host, models: problem.models };
  return { kind, cause, ...subject, since, detail };
}
