import type { Request } from "express";
import type { Language } from "../support/language.js";

/** The language that a request asks for, or else the crew's. */
export function browserLanguage(request: Request, crewLanguage: Language): Language {
  const wanted = request.acceptsLanguages(crewLanguage, "zh", "en");
  return wanted === "zh" || wanted === "en" ? wanted : crewLanguage;
}
