import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { About } from "../shapes.js";
import { en, type Words } from "./words/en.js";

/** What every part of the page needs. */
export interface Shared extends About {
  words: Words;
  toast(text: string): void;
}

export const CrewContext = createContext<Shared>({ words: en, playground: false, names: {}, toast() {} });

export function useCrew(): Shared & { nameOf: (assignee: string) => string } {
  const shared = useContext(CrewContext);
  const { names } = shared;
  return { ...shared, nameOf: (id) => (Object.hasOwn(names, id) ? names[id] : undefined) ?? id };
}
