import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';

const MAX_LINE_BYTES = 16 * 1024 * 1024;
const NEWLINE = 0x0a;

/** The whole lines after `offset`, a batch at a time, each with the offset that follows it. A giant line is skipped. */
export async function* linesAfter(path: string, offset: number): AsyncGenerator<{ lines: string[]; offset: number }> {
  const { size } = await stat(path);
  if (size === offset) return;
  // A file that has shrunk was written afresh.
  let position = size < offset ? 0 : offset;
  let partial: Buffer[] = [];
  let partialBytes = 0;
  for await (const chunk of createReadStream(path, {
    start: position,
    highWaterMark: 256 * 1024,
  }) as AsyncIterable<Buffer>) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield {
        lines: Buffer.concat([...partial, chunk.subarray(0, end)])
          .toString()
          .split('\n'),
        offset: position + end,
      };
      [partial, partialBytes] = [[], 0];
    }
    partialBytes += chunk.length - end;
    partial = partialBytes > MAX_LINE_BYTES ? [] : [...partial, chunk.subarray(end)];
    position += chunk.length;
  }
}
