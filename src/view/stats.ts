import type { Stats } from "../stats/figures.js";

/** Markdown for the chat. */
export function statsText(stats: Stats, language: "zh" | "en"): string {
  return language === "zh" ? `已结束 ${stats.stages} 个阶段。` : `Finished stages: ${stats.stages}.`;
}
