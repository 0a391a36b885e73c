import type { VNode } from "preact";

const RING = "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0";

const PATHS = {
  alert: "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
  bolt: "M9 1.5 3 9h4.5L7 14.5 13 7H8.5z",
  box: "M2 9.5 4 3h8l2 6.5V13H2zM2 9.5h3.5l1 1.5h3l1-1.5H14",
  check: "m3.5 8.5 3 3 6-7",
  clock: `${RING}M8 4.5V8l2.5 1.5`,
  close: "m4 4 8 8M12 4l-8 8",
  graph: "M6 2h4v3H6zM1.5 11h4v3h-4zM10.5 11h4v3h-4zM8 5v3M3.5 11V8h9v3",
  key: "M8 8.5a3.2 3.2 0 1 0-.1-.1M8 8.5 2.5 14M4.5 12l1.5 1.5",
  moon: "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7",
  retry: "M13.5 8a5.5 5.5 0 1 1-1.8-4.1M12.5 1.5v3h-3",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.5 10.5 14 14",
  send: "M8 13V3M3.5 7.5 8 3l4.5 4.5",
  stop: "M4 4h8v8H4z",
  sun: "M11 8a3 3 0 1 1-6 0 3 3 0 0 1 6 0M8 1v1.5M8 13.5V15M1 8h1.5M13.5 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1",
  "thumb-down":
    "M5 9H2V2.5h3zM5 9l2.5 5c1.3 0 2-1 1.7-2.2L8.8 10h3.7c1 0 1.7-.9 1.5-1.8l-1-4.5c-.2-.7-.8-1.2-1.5-1.2H5",
  "thumb-up":
    "M5 7H2v6.5h3zM5 7l2.5-5c1.3 0 2 1 1.7 2.2L8.8 6h3.7c1 0 1.7.9 1.5 1.8l-1 4.5c-.2.7-.8 1.2-1.5 1.2H5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
