import { recorded, recordedEvent } from '../../kit/testing/race.ts';
import { defaultConfigFolder, entryPath } from '../registry.ts';

const SESSION = 'conversation';
const TRANSCRIPT = '/transcripts/conversation.jsonl';
/** Milliseconds after their cause, as seen on the real CLI. */
const LAG = { hook: 15, mark: 20, row: 140, registry: 40, hookKilled: 100, registryAfterNo: 150 };
const DEAF_FOR = 150;
const IDLE = recorded('claude', 'screens/idle-after-turn-80.txt');
const DIALOG = recorded('claude', 'screens/bash-permission-80.txt');
const REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
let calls = 0;

/** Claude Code as an adapter meets it. `decisions` and `told` are the truth: what was answered, and what the model got. */
export class ClaudeDouble {
  decisions = [];
  told = [];
  queued = [];
  draft = '';
  /** What waits for `fg`, while it is suspended. */
  onResume;
  /** A hook of the user's own turns prompts down. */
  rejectsPrompts = false;
  /** How long an approved call runs. */
  runsFor = 1000;
  /** `all`; `results`, which come when a call is over, as for a subagent or an older version; or `nothing`. */
  records = 'all';
  /** False where setup counted on a mod that is not running. */
  tellsOfCalls = true;
  /** Set while the companion stalls: the events that wait for it. */
  unheard;

  constructor(stage, { inTmux = true, hasRegistry = true, ...traits } = {}) {
    Object.assign(this, stage, { hasRegistry }, traits);
    this.process = this.host.start('claude', { inTmux }, this);
    this.socket = `/sockets/${this.process.pid}`;
    this.host.listening.set(this.socket, { onText: (line) => this.submit('peer', JSON.parse(line).message.content) });
    this.fire('SessionStart.startup');
    this.setStatus('idle');
  }

  get suspended() {
    return this.onResume !== undefined;
  }

  setStatus(status) {
    const { pid, stamp: procStart } = this.process;
    const own = { pid, procStart, sessionId: SESSION, messagingSocketPath: this.socket, statusUpdatedAt: Date.now() };
    const entry = { ...JSON.parse(recorded('claude', 'registry-entry.json')), ...own, status, ...this.entry };
    this.status = status;
    if (this.hasRegistry) this.host.write(entryPath(defaultConfigFolder(), pid), JSON.stringify(entry));
  }

  fire(name, more = {}, onHold = (_hold) => undefined) {
    const event = {
      ...recordedEvent('claude', name),
      session_id: SESSION,
      transcript_path: TRANSCRIPT,
      prompt_id: 'turn',
      ...more,
    };
    const env = { CLAUDE_PID: String(this.process.pid), CLAUDE_CODE_MESSAGING_SOCKET: this.socket, ...this.env };
    if (event.hook_event_name === 'PermissionRequest') env.RAISED = String(Math.floor(Date.now() / 1000));
    const call = { event: event.hook_event_name, body: JSON.stringify(event), env };
    const hear = () => void this.adapter().onHook(call).then(onHold);
    if (this.unheard) this.unheard.push(hear);
    else setTimeout(hear, LAG.hook);
    return event;
  }

  record(row, lag = LAG.row) {
    const line = JSON.stringify({ ...row, timestamp: new Date().toISOString() });
    const append = () => this.host.write(TRANSCRIPT, `${this.host.disk.get(TRANSCRIPT) ?? ''}${line}\n`);
    if (this.records === 'all' || (this.records === 'results' && lag === LAG.row)) setTimeout(append, lag);
  }

  /** The hook sees typed text as it is submitted, and a peer's only when its turn comes. */
  submit(as, text) {
    const isQueued = this.status !== 'idle';
    if (as === 'user') this.fire('UserPromptSubmit', { prompt: text });
    if (isQueued || as === 'peer') this.record({ type: 'queue-operation', operation: 'enqueue', content: text });
    if (isQueued) this.queued.push([as, text]);
    else this.read(as, text);
  }

  read(as, text) {
    if (as === 'peer') this.fire('UserPromptSubmit', { prompt: text });
    const notice = `UserPromptSubmit operation blocked by hook:\n[./check]: No secrets\n\n\nOriginal prompt: ${text}`;
    if (this.rejectsPrompts) return this.record({ type: 'system', content: notice });
    this.told.push({ as, text });
    const content = as === 'peer' ? `Another Claude session sent a message:\n${text}\n\nThis came from…` : text;
    this.record({ type: 'user', message: { content } });
    this.setStatus('busy');
  }

  endTurn() {
    this.fire('Stop');
    this.setStatus('idle');
    setTimeout(() => this.queued.length > 0 && this.read(...this.queued.shift()), 50);
  }

  /** The registry turns `waiting` before or after the hook arrives. */
  async ask(name = 'Bash', registryLag = 0) {
    if (this.status === 'idle') this.submit('user', 'Go on');
    await this.world.wait(0.5);
    const call = name === 'Bash' ? { tool_input: { command: 'touch one.txt' } } : {};
    this.dialog = this.fire(`PermissionRequest.${name}`, call, (hold) => hold && this.waitOn(hold));
    this.drawnAt = Date.now();
    const { tool_name, tool_input: input } = this.dialog;
    this.call = { id: `toolu_${++calls}`, name: tool_name, input };
    this.record({ type: 'assistant', message: { content: [{ type: 'tool_use', ...this.call }] } });
    setTimeout(() => this.setStatus('waiting'), registryLag);
    await this.world.wait(0.5);
    return this;
  }

  waitOn(hold) {
    this.hold = hold;
    this.adapter().onWait(hold.key, {
      onLost: (listener) => (this.killHook = listener),
      finish: async (output) => {
        const decision = output && JSON.parse(output).hookSpecificOutput.decision;
        const take = () => decision && this.decide('phone', this.answerIn(decision), 'hook', decision.message);
        if (this.onResume) this.onResume.push(take);
        else setTimeout(take, 2);
        return true;
      },
    });
  }

  answerIn({ behavior, updatedInput, updatedPermissions }) {
    if (updatedPermissions && this.call.name !== 'ExitPlanMode') return 'always';
    if (updatedPermissions?.[0].mode === 'acceptEdits') return 'accept-edits';
    return Object.values(updatedInput?.answers ?? {})[0] ?? { allow: 'approve', deny: 'deny' }[behavior];
  }

  answerAtDesk(answer) {
    this.typedAt = Date.now();
    this.decide('desk', answer);
  }

  decide(by, answer, source = 'user', message = REFUSED) {
    if (!this.dialog) return;
    this.dialog = undefined;
    this.decisions.push({ by, answer });
    const { call } = this;
    const result = (block, more?) => {
      const permissionDecision = { decision: answer === 'deny' ? 'reject' : 'accept', source };
      const content = [{ type: 'tool_result', tool_use_id: call.id, ...block }];
      this.record({ type: 'user', message: { content }, permissionDecision, ...more });
    };
    if (answer === 'deny') result({ content: message, is_error: true });
    if (answer === 'deny' && source === 'user') {
      this.record({ type: 'declined-call', call: { ...call, at: new Date().toISOString(), message } }, LAG.mark);
      setTimeout(() => this.killHook?.(), LAG.hookKilled);
      setTimeout(() => this.fire('Interrupt.user.permission_denied'), LAG.hookKilled);
      setTimeout(() => this.setStatus('idle'), LAG.registryAfterNo);
      return;
    }
    setTimeout(() => this.setStatus('busy'), LAG.registry);
    const isQuestion = call.name === 'AskUserQuestion';
    const runsFor = isQuestion || answer === 'deny' ? 50 : this.runsFor;
    setTimeout(() => this.dialog || this.endTurn(), runsFor + 950);
    if (answer === 'deny') return;
    if (!isQuestion) this.record({ type: 'call-started', toolUseId: call.id, ...call }, LAG.mark);
    const answers = isQuestion ? { [call.input.questions[0].question]: answer } : undefined;
    setTimeout(() => {
      result({ content: 'Done' }, { toolUseResult: { answers } });
      const input = { ...call.input, answers };
      if (this.tellsOfCalls)
        this.fire('PostToolUse.Bash', { tool_use_id: call.id, tool_name: call.name, tool_input: input });
    }, runsFor);
  }

  quit(reason = 'prompt_input_exit') {
    this.fire('SessionEnd.other', { reason });
    this.host.write(entryPath(defaultConfigFolder(), this.process.pid), undefined);
    setTimeout(() => this.host.running.delete(this.process.pid), 50);
  }

  screen() {
    return this.dialog ? DIALOG : IDLE.replace(/^❯\s*$/m, `❯ ${this.draft}`);
  }

  onPaste(text) {
    this.draft += text;
  }

  onKey(key) {
    if (Date.now() - this.drawnAt < DEAF_FOR) return;
    if (this.dialog) this.decide('phone', { 1: 'approve', 4: 'deny' }[key]);
    else if (key === 'C-s') [this.stash, this.draft] = [this.draft, ''];
    else if (key === 'Enter') {
      this.submit('user', this.draft.trim());
      this.draft = this.stash ?? '';
    }
  }
}
