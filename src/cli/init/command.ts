import type { Command } from "commander";

export function addInit(_program: Command, _dir: () => string): void {}
