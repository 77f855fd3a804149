import type { LookupFunction } from 'node:net';
import { codeOf, messageOf } from '../../shared/errors.ts';
import { SECOND } from '../../shared/limits.ts';
import { cut } from '../../shared/text.ts';
import type { SendResult } from '../core/channel.ts';

const TIMEOUT = 10 * SECOND;
const MAX_REPLY_CHARACTERS = 4096;

export interface Outgoing {
  url: URL;
  method?: string;
  headers?: Record<string, string | number>;
  body?: string | Buffer;
  lookup?: LookupFunction;
}

export interface HttpReply {
  status: number;
  retryAfter?: string;
  body: string;
}

/** One request, within a deadline. It follows no redirect. */
export async function exchange({ url, method = 'POST', headers, body, lookup }: Outgoing): Promise<HttpReply> {
  const { request } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  return new Promise((resolve, reject) => {
    // With a lookup of its own, a kept connection would skip the check on the address.
    const options = { method, headers, signal: AbortSignal.timeout(TIMEOUT), ...(lookup && { lookup, agent: false }) };
    request(url, options, (response) => {
      const reply: HttpReply = {
        status: response.statusCode ?? 0,
        retryAfter: response.headers['retry-after'],
        body: '',
      };
      response
        .setEncoding('utf8')
        .on('error', () => resolve(reply))
        .on('close', () => resolve(reply));
      response.on('data', (chunk: string) => {
        reply.body += chunk;
        if (reply.body.length > MAX_REPLY_CHARACTERS) response.destroy();
      });
    })
      .on('error', reject)
      .end(body);
  });
}

export function resultOf({ status, retryAfter = '' }: HttpReply, detail = ''): SendResult {
  if (status >= 200 && status < 300) return { ok: true, text: `delivered (HTTP ${status}).` };
  if (status >= 300 && status < 400) return { ok: false, text: `HTTP ${status}: a redirect, which is not followed.` };
  const retryAfterMs = Number(retryAfter) * SECOND || Date.parse(retryAfter) - Date.now() || undefined;
  const reason = cut(detail.replace(/\s+/g, ' ').trim(), 120);
  return {
    ok: false,
    text: `HTTP ${status}${reason && ` (${reason})`}.`,
    retry: [408, 429].includes(status) || status >= 500,
    retryAfterMs,
  };
}

const NETWORK_FAULTS: Record<string, string> = {
  ABORT_ERR: 'timed out after 10 s',
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset',
  ENOTFOUND: 'the host was not found',
  EAI_AGAIN: 'the host could not be looked up',
};

export function failureOf(error: unknown): SendResult {
  const code = codeOf(error) ?? '';
  return { ok: false, text: `${NETWORK_FAULTS[code] ?? (messageOf(error) || code)}.`, retry: true };
}
