// What `stats`, `/stats` and the Figures page show, already in words. The page imports this file, so it must not need Node.

export interface StatsTile {
  name: string;
  value: string;
  note?: string;
}

export interface StatsSeries {
  name: string;
  tone: "good" | "bad" | "warn" | "busy" | "idle";
  /** One for each label. Null where there is no figure. */
  values: (number | null)[];
}

/** Stacked bars over the period. */
export interface StatsChart {
  title: string;
  unit: "count" | "ms" | "cost";
  labels: string[];
  series: StatsSeries[];
  cap?: { name: string; value: number };
}

/** The first row is the header. The first column names the row, and the others hold figures. */
export type StatsTable = string[][];

/** Only the page draws tiles and charts, so the tables must be complete without them. All of it is plain text. */
export interface StatsSection {
  id: string;
  title: string;
  notes: string[];
  tiles: StatsTile[];
  charts: StatsChart[];
  tables: StatsTable[];
}

export interface StatsView {
  /** What `stats --json` prints. */
  stats: Record<string, unknown>;
  /** The period's dates and time zone. */
  caption: string;
  /** What is missing from the figures, and why. */
  warnings: string[];
  sections: StatsSection[];
}
