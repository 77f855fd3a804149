export const EXIT = { done: 0, failed: 1, usage: 2, refused: 3, notRunning: 4 } as const;

/** Ends a command with a message for the person and one of the documented exit codes. */
export class Stop extends Error {
  readonly exitCode: number;

  constructor(exitCode: number, message: string) {
    super(message);
    this.exitCode = exitCode;
  }
}
