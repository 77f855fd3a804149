export async function serveMcp(): Promise<void> {
  throw new Error('This command is not built yet.');
}
