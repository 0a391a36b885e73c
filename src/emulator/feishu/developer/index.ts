import type { Endpoint, Platform } from "../endpoint.js";

export type DeveloperRoute = "application";
export type DeveloperControls = object;

/** The developer's side of the platform: an app's settings, and its registration. */
export function developerOf(_platform: Platform): {
  endpoints: Endpoint[];
  controls: DeveloperControls;
  close(): Promise<void>;
} {
  return { endpoints: [], controls: {}, close: async () => {} };
}
