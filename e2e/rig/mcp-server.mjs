// An MCP server whose tools ask the person for something, and tell the model what came back.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const mcp = new McpServer({ name: 'deploy', version: '1' });
const asking = (request) => async () => ({
  content: [
    { type: 'text', text: `came back: ${JSON.stringify(await mcp.server.elicitInput(request, { timeout: 120_000 }))}` },
  ],
});
const properties = {
  env: { type: 'string', enum: ['staging', 'prod'] },
  replicas: { type: 'integer', minimum: 1 },
  dry: { type: 'boolean' },
};

mcp.registerTool(
  'form',
  {},
  asking({ message: 'Where to?', requestedSchema: { type: 'object', properties, required: ['env'] } }),
);
mcp.registerTool(
  'link',
  {},
  asking({ mode: 'url', message: 'Sign in first', url: 'https://login.example.com/start', elicitationId: 'one' }),
);
await mcp.connect(new StdioServerTransport());
