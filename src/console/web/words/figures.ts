// The words of the Figures page, and of a cost on any page. The server words the figures themselves.
import { useCrew } from "../context.js";

const en = {
  period: (days: number): string => (days === 1 ? "Today" : `${days} days`),
  unknown: "unknown",
  whyUnknown: (unpriced: string[]): string =>
    unpriced.length > 0
      ? `No price for ${unpriced.join(", ")} in crew.yaml`
      : "Needs each model's name and price",
};

const zh: typeof en = {
  period: (days) => (days === 1 ? "今天" : `${days} 天`),
  unknown: "未知",
  whyUnknown: (unpriced) =>
    unpriced.length > 0 ? `crew.yaml 中没有 ${unpriced.join("、")} 的价格` : "缺少模型的名称或价格",
};

export function useFigureWords(): typeof en {
  return useCrew().words.locale.startsWith("zh") ? zh : en;
}
