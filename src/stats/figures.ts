export interface Stats {
  stages: number;
}
