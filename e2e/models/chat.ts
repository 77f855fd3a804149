import { randomUUID } from 'node:crypto';
import { ScriptedModel, sendEvents, sendJson, TITLE, textOf } from './scripted.ts';

const SHELL_TOOLS = ['bash', 'shell', 'run_shell_command', 'run_terminal_command'];

/** OpenAI's chat completions, which OpenCode, Pi, Qwen, Copilot and Grok can all speak. */
export class ChatModel extends ScriptedModel {
  path = /\/chat\/completions$/;

  aside = ({ tools }) => !tools?.length && TITLE;

  turnsOf = ({ messages }) =>
    messages.map((raw) => ({
      raw,
      fromModel: raw.role === 'assistant',
      prompt: raw.role === 'user' ? textOf(raw.content) : '',
    }));

  reply(response, { tools = [], model, stream }, blocks) {
    const shellTool = tools.map((offered) => offered.function?.name).find((name) => SHELL_TOOLS.includes(name));
    const calls = blocks
      .filter(({ type }) => type !== 'text')
      .map(({ name = shellTool, command, input = { command, description: 'Do as asked' } }, index) => ({
        index,
        id: `call_${randomUUID().slice(0, 8)}`,
        type: 'function',
        function: { name, arguments: JSON.stringify(input) },
      }));
    const message = {
      role: 'assistant',
      content: textOf(blocks).trim(),
      ...(calls.length > 0 && { tool_calls: calls }),
    };
    const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop';
    const head = { id: `chatcmpl-${randomUUID()}`, created: 0, model };
    const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
    if (!stream)
      return sendJson(response, {
        ...head,
        object: 'chat.completion',
        choices: [{ index: 0, message, finish_reason }],
        usage,
      });
    const chunk = (choice, more) => ({
      ...head,
      object: 'chat.completion.chunk',
      choices: [{ index: 0, ...choice }],
      ...more,
    });
    return sendEvents(
      response,
      [chunk({ delta: message, finish_reason: null }), chunk({ delta: {}, finish_reason }, { usage })],
      {},
      'data: [DONE]\n\n',
    );
  }
}
