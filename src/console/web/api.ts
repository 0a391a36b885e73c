import { useEffect, useState } from "preact/hooks";
import { useCrew } from "./context.js";
import { keepSetting, setting } from "./settings.js";

const RETRY_MS = 2000;
const ANSWER_MS_MAX = 60_000;

/** `status` is 0 when the server gave no answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Moves the token out of the address bar, where it would be shared with every copied link. */
export function takeToken(): void {
  const token = new URLSearchParams(location.search).get("token");
  if (token === null) return;
  keepSetting("token", token);
  history.replaceState(null, "", location.pathname + location.hash);
}

/** A path with those of the parameters that are not empty. */
export function pathOf(path: string, parameters: Record<string, string | undefined>): string {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given).toString()}`;
}

export async function call<T>(method: "GET" | "POST" | "DELETE", path: string, body?: object): Promise<T> {
  const headers = {
    authorization: `Bearer ${encodeURIComponent(setting("token") ?? "")}`,
    "accept-language": document.documentElement.lang.slice(0, 2),
    ...(body && { "content-type": "application/json" }),
  };
  const request = {
    method,
    headers,
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(ANSWER_MS_MAX),
  };
  let response: Response;
  let answer: unknown;
  try {
    response = await fetch(`api/${path}`, request);
    answer = await response.json();
  } catch (error) {
    throw new ApiError(0, String(error));
  }
  if (response.ok) return answer as T;
  throw new ApiError(response.status, (answer as { error: string }).error);
}

export interface Answer<T> {
  data?: T;
  error?: ApiError;
  reload(): void;
}

/**
 * What a GET gives, asked again after `every` milliseconds for as long as the page is in view.
 * The last answer stays through a failure. A change of `version` asks again at once.
 */
export function useApi<T>(
  path: string | undefined,
  every?: number | ((data: T) => number | undefined),
  version?: string,
): Answer<T> {
  const { words } = useCrew();
  const [state, setState] = useState<{ path?: string; data?: T; error?: ApiError }>({});
  const [round, setRound] = useState(0);

  useEffect(() => {
    if (path === undefined) return undefined;
    let timer: number | undefined;
    const over = new AbortController();
    const later = (ms: number | undefined): void => {
      if (ms !== undefined) timer = setTimeout(whenSeen, ms);
    };
    const whenSeen = (): void => {
      if (!document.hidden) return ask();
      document.addEventListener("visibilitychange", ask, { once: true, signal: over.signal });
    };
    const ask = (): void => {
      call<T>("GET", path).then(
        (data) => {
          if (over.signal.aborted) return;
          setState({ path, data });
          later(typeof every === "function" ? every(data) : every);
        },
        (error: ApiError) => {
          if (over.signal.aborted) return;
          setState((last) => ({ path, data: last.path === path ? last.data : undefined, error }));
          if (error.status === 0 || error.status >= 500) later(RETRY_MS);
        },
      );
    };
    ask();
    return () => {
      over.abort();
      clearTimeout(timer);
    };
  }, [path, version, round, words]);

  return { ...(state.path === path ? state : {}), reload: () => setRound((last) => last + 1) };
}
