import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { sleep } from './wait.ts';

/** How often the hook script looks for a companion that has gone. */
export const RETRY_MS = 1000;

/** A replayed session whose events go straight to the socket, as the hook script sends them, at no cost of a process. */
export class Direct {
  constructor(companion, session) {
    Object.assign(this, { companion, session });
  }

  async call(path, body?) {
    const headers = Object.fromEntries(
      Object.entries(this.session.env).map(([name, value]) => [`x-env-${name}`, value]),
    );
    const options = { socketPath: this.companion.socket, path, headers, method: body ? 'POST' : 'GET', agent: false };
    return text((await once(request(options).end(body), 'response'))[0]);
  }

  send(name, fields?) {
    const event = this.session.event(name, fields);
    return this.call(`/hook/claude/${event.hook_event_name}`, JSON.stringify(event));
  }

  /** Resolves once the prompt is held, to `{ printed }`: what its hook gets, waiting through any restart. */
  async hold(command) {
    const [dialog, key] = (await this.send('PermissionRequest.Bash', { tool_input: { command } })).split(' ');
    const wait = () =>
      this.call(`/wait/claude/${key}/${dialog}`).catch(
        () => this.session.process.signalCode ?? sleep(RETRY_MS).then(wait),
      );
    return { printed: wait() };
  }
}
