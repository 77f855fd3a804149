// The least that could do the main job: it holds a hook, tells a WebSocket, and takes an answer. No storage, no auth.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';

const [socketPath, port] = process.argv.slice(2);
const ALLOW = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
let held;

const web = createServer((_, response) => {
  held?.end(JSON.stringify(ALLOW));
  response.end();
}).listen(Number(port), '127.0.0.1');
const apps = new WebSocketServer({ server: web });

createServer((request, response) => {
  held = response;
  void text(request).then((event) => [...apps.clients].map((app) => app.send(event)));
}).listen(socketPath);
