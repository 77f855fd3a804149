// Stands in for curl in needsyou-hook, with the same few flags and exit codes. Written by needsyou.
import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { parseArgs } from 'node:util';

const EXIT = { unreachable: 7, refused: 22, timedOut: 28 };
const text = { type: 'string' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'unix-socket': text,
    'max-time': text,
    'speed-limit': text,
    'speed-time': text,
    'data-binary': text,
    header: { ...text, short: 'H', multiple: true, default: [] },
  },
});

const exitWith = (code) => () => process.exit(code);
if (values['max-time']) setTimeout(exitWith(EXIT.timedOut), values['max-time'] * 1000).unref();

const body = values['data-binary'] && (await buffer(process.stdin));
const headers = values.header.map((line) => /^([^:]+): ?(.*)/s.exec(Buffer.from(line).toString('latin1')).slice(1));
const options = {
  socketPath: values['unix-socket'],
  method: body ? 'POST' : 'GET',
  headers: Object.fromEntries(headers),
  timeout: (values['speed-time'] ?? 0) * 1000,
  agent: false,
};
request(positionals[0], options, (response) => {
  if (response.statusCode >= 400) process.exit(EXIT.refused);
  response.on('error', exitWith(EXIT.unreachable)).pipe(process.stdout);
})
  .on('timeout', exitWith(EXIT.timedOut))
  .on('error', exitWith(EXIT.unreachable))
  .end(body);
