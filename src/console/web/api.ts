import { useEffect, useState } from "preact/hooks";
import { useCrew } from "./context.js";
import { saveSetting, setting } from "./settings.js";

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

/** The token of the link that opened the page. It replaces the stored one only once the server has accepted it. */
let linkToken: string | undefined;

/** Moves the token out of the address bar, where it would be shared with every copied link. */
export function takeTokenFromUrl(): void {
  linkToken = new URLSearchParams(location.search).get("token") ?? undefined;
  if (linkToken !== undefined) history.replaceState(null, "", location.pathname + location.hash);
}

/** A path with a query of the parameters that are not empty. */
export function pathOf(path: string, parameters: Record<string, string | undefined>): string {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given).toString()}`;
}

export async function call<T>(method: "GET" | "POST" | "DELETE", path: string, body?: object): Promise<T> {
  const untried = linkToken;
  const headers = {
    authorization: `Bearer ${encodeURIComponent(untried ?? setting("token") ?? "")}`,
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
  if (untried !== undefined && (response.ok || response.status === 401)) {
    linkToken = undefined;
    if (!response.ok) return call(method, path, body);
    saveSetting("token", untried);
  }
  if (response.ok) return answer as T;
  throw new ApiError(response.status, (answer as { error: string }).error);
}

export interface ApiResult<T> {
  data?: T;
  error?: ApiError;
  reload(): void;
}

/**
 * Fetches a path, and polls it every `every` milliseconds while the page is visible.
 * The last data is kept after a failure. A change of `version` fetches again at once.
 */
export function useApi<T>(
  path: string | undefined,
  every?: number | ((data: T) => number | undefined),
  version?: string,
): ApiResult<T> {
  const { words } = useCrew();
  const [state, setState] = useState<{ path?: string; data?: T; error?: ApiError }>({});
  const [round, setRound] = useState(0);

  useEffect(() => {
    if (path === undefined) return undefined;
    let timer: number | undefined;
    const unmounted = new AbortController();
    const schedule = (ms: number | undefined): void => {
      if (ms !== undefined) timer = setTimeout(whenVisible, ms);
    };
    const whenVisible = (): void => {
      if (!document.hidden) return load();
      document.addEventListener("visibilitychange", load, { once: true, signal: unmounted.signal });
    };
    const load = (): void => {
      call<T>("GET", path).then(
        (data) => {
          if (unmounted.signal.aborted) return;
          setState({ path, data });
          schedule(typeof every === "function" ? every(data) : every);
        },
        (error: ApiError) => {
          if (unmounted.signal.aborted) return;
          setState((last) => ({ path, data: last.path === path ? last.data : undefined, error }));
          if (error.status === 0 || error.status >= 500) schedule(RETRY_MS);
        },
      );
    };
    load();
    return () => {
      unmounted.abort();
      clearTimeout(timer);
    };
  }, [path, version, round, words]);

  return { ...(state.path === path ? state : {}), reload: () => setRound((last) => last + 1) };
}
