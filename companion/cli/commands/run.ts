export async function run(): Promise<void> {
  throw new Error('This command is not built yet.');
}
