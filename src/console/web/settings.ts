type Name = "token" | "language" | "theme";

// A browser may refuse storage. What is set then lasts as long as the page.
const held = new Map<Name, string>();

export function setting(name: Name): string | undefined {
  try {
    return localStorage.getItem(name) ?? held.get(name);
  } catch {
    return held.get(name);
  }
}

export function keepSetting(name: Name, value: string): void {
  try {
    localStorage.setItem(name, value);
  } catch {
    held.set(name, value);
  }
}
