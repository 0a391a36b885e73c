// What a feature needs to add to the console's /metrics.

/** One family of Prometheus's series. No label may hold a chat, a person, or anything that either said. */
export interface Metric {
  /** Without the `feishu_crew_` that all names get. In base units, and a counter's ends in `_total`. */
  name: string;
  help: string;
  type: "counter" | "gauge" | "histogram";
  samples: Sample[];
}

export interface Sample {
  /** For the parts of a histogram. */
  suffix?: "_bucket" | "_sum" | "_count";
  labels?: Record<string, string>;
  value: number;
}

export function gauge(name: string, help: string, value: number | Sample[]): Metric {
  return { name, help, type: "gauge", samples: typeof value === "number" ? [{ value }] : value };
}
