import type { Command } from "commander";

export function addDoctor(_program: Command, _dir: () => string): void {}
