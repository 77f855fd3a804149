export async function notify(): Promise<void> {
  throw new Error('This command is not built yet.');
}
