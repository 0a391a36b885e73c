/** The result of one check. A warning costs a feature; a failure needs its fix. */
export type Finding = { check: string; detail: string; link?: string } & (
  | { status: "ok" | "skipped"; fix?: undefined }
  | { status: "warning" | "failed"; fix: string }
);

/** The findings about one bot, or about the crew as a whole. */
export interface Section {
  bot?: string;
  title: string;
  findings: Finding[];
}

export function ok(check: string, detail: string): Finding {
  return { check, status: "ok", detail };
}

export function skipped(check: string, detail: string): Finding {
  return { check, status: "skipped", detail };
}

export function warning(check: string, detail: string, fix: string, link?: string): Finding {
  return { check, status: "warning", detail, fix, link };
}

export function failed(check: string, detail: string, fix: string, link?: string): Finding {
  return { check, status: "failed", detail, fix, link };
}
