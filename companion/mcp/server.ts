import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod/mini';
import { version } from '../../package.json';
import { messageOf } from '../../shared/errors.ts';
import { TOOLS } from '../../shared/tools.ts';

/** `call` hands a call to the companion, which decides who the caller is from `pid` and `meta`. */
export async function serveMcp(
  call: (request: { name: string; input: unknown; pid: number; meta: Record<string, unknown> }) => Promise<string>,
): Promise<void> {
  const server = new Server({ name: 'needsyou', version }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: Object.entries(TOOLS).map(([name, { description, input }]) => {
      const { properties, required } = z.toJSONSchema(input, { io: 'input' });
      return { name, description, inputSchema: { type: 'object', properties, required } };
    }),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: input = {}, _meta: meta = {} } }) =>
    call({ name, input, pid: process.pid, meta }).then(
      (text) => ({ content: [{ type: 'text', text }] }),
      (error: unknown) => ({
        content: [{ type: 'text', text: `Nobody was told. ${messageOf(error)}` }],
        isError: true,
      }),
    ),
  );
  await server.connect(new StdioServerTransport());
}
