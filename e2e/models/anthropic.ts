import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from '../rig/wait.ts';

export const say = (text) => ({ type: 'text', text });
export const tool = (name, input) => ({ type: 'tool_use', name, input });
export const bash = (command, more = {}) => tool('Bash', { command, description: 'Do as asked', ...more });
export const apiError = (status, headers = {}) => ({ type: 'error', status, headers });

const TITLE = 'Scripted session';
const blocksOf = ({ content }) => (typeof content === 'string' ? [say(content)] : content);

/**
 * Stands in for the Anthropic Messages API. `script(...steps)` returns a prompt; given that prompt, the model takes
 * one step for each request and then says "Done.". A step is a block, a list of blocks, or a function of the request.
 */
export class AnthropicModel {
  scripts = [];
  /** What followed the model's last message in each request, as JSON. */
  heard = [];

  async start(sandbox) {
    const server = createServer((request, response) => this.handle(request, response).catch(() => response.destroy()));
    this.url = `http://127.0.0.1:${await listen(server, sandbox)}`;
    sandbox.evidence.set('the model heard', () => this.heard.map((text) => text.slice(-500)).join('\n'));
    return this;
  }

  script(...steps) {
    return `do task-${this.scripts.push(steps) - 1}`;
  }

  transcript() {
    return this.heard.join('\n');
  }

  async handle(request, response) {
    if (!/^\/v1\/messages(\?|$)/.test(request.url))
      return response.writeHead(request.method === 'HEAD' ? 200 : 404).end('{}');
    const body = await json(request);
    // A request with no tools is a side query, such as naming the session.
    if (!body.tools?.length) return reply(response, body, [say(JSON.stringify({ title: TITLE }))]);
    this.heard.push(
      JSON.stringify(body.messages.slice(body.messages.findLastIndex(({ role }) => role === 'assistant') + 1)),
    );

    const step = this.stepFor(body.messages) ?? say('Done.');
    const blocks = [await (typeof step === 'function' ? step(body) : step)].flat();
    const [first] = blocks;
    if (first.type !== 'error') return reply(response, body, blocks);
    response.writeHead(first.status, {
      'content-type': 'application/json',
      'x-should-retry': 'false',
      ...first.headers,
    });
    return response.end(
      JSON.stringify({
        type: 'error',
        error: { type: first.status === 429 ? 'rate_limit_error' : 'api_error', message: 'Scripted error' },
      }),
    );
  }

  stepFor(messages) {
    let taken = 0;
    for (const message of messages.toReversed()) {
      if (message.role === 'assistant') taken++;
      const said = message.role === 'user' ? blocksOf(message).filter(({ type }) => type === 'text') : [];
      const number = said.map(({ text }) => /^do task-(\d+)/m.exec(text)?.[1]).findLast(Boolean);
      if (number) return this.scripts[number][taken];
    }
    return undefined;
  }
}

function reply(response, request, blocks) {
  const content = blocks.map((block) =>
    block.type === 'tool_use' ? { ...block, id: `toolu_${randomUUID().replaceAll('-', '')}` } : block,
  );
  const stop_reason = content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
  const usage = { input_tokens: 100, cache_read_input_tokens: 1000, cache_creation_input_tokens: 0, output_tokens: 20 };
  const message = {
    id: `msg_${randomUUID()}`,
    type: 'message',
    role: 'assistant',
    model: request.model,
    content,
    stop_reason,
    usage,
  };
  if (!request.stream)
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(message));

  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap((block, index) => {
      const [empty, delta] =
        block.type === 'text'
          ? [say(''), { type: 'text_delta', text: block.text }]
          : [
              { ...block, input: {} },
              { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
            ];
      return [
        { type: 'content_block_start', index, content_block: empty },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ];
    }),
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  return response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}
