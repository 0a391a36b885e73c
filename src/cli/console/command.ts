import type { Command } from "commander";

export function addConsole(_program: Command, _dir: () => string): void {}
