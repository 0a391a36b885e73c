/** The URL, if it is a plain http(s) address: a password or a query would be lost, or logged. */
export function httpUrlOf(text: string): URL | undefined {
  if (!/^https?:\/\/[^\s@?#,;，；。]+$/i.test(text) || !URL.canParse(text)) return undefined;
  return new URL(text);
}

export function isLoopback(url: URL): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url.hostname);
}
