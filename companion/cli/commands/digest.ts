export async function digest(): Promise<void> {
  throw new Error('This command is not built yet.');
}
