// Loaded ahead of the program, so that data recorded long ago is as fresh as it was then.
const now = Number(process.env.STOPPED_CLOCK);

globalThis.Date = class extends Date {
  constructor(...args) {
    super(...(args.length > 0 ? args : [now]));
  }

  static now() {
    return now;
  }
};
