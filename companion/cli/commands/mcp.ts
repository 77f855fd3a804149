import { serveMcp } from '../../mcp/server.ts';

export function mcp(): Promise<void> {
  // Most sessions never call a tool, and so never load the client.
  return serveMcp(async (request) => (await import('../client.ts')).companion.tools.use.mutate(request));
}
