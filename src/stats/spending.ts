/** Per million tokens, by the name of the model. Without `cached`, cached input costs as much as any other. */
export type Prices = Record<string, { input: number; output: number; cached?: number }>;
