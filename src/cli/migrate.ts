export async function migrate(_dir: string): Promise<void> {}
