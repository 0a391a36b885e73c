/** A program that speaks the Agent Client Protocol. */
export interface Agent {
  command: string;
  args: string[];
}
