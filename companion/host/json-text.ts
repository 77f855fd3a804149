import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';

const BYTE_ORDER_MARK = '\uFEFF';

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A JSON config file, edited in place so that its order, indentation, line ends and comments are kept. */
export class JsonText {
  private readonly mark: string;
  private body: string;

  /** `lenient`: the file's owner accepts comments and trailing commas. */
  constructor(text: string, { lenient }: { lenient: boolean }) {
    this.mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
    this.body = text.trim() ? text.slice(this.mark.length) : '{}\n';
    const errors: ParseError[] = [];
    const value: unknown = parse(this.body, errors, { allowTrailingComma: lenient, disallowComments: !lenient });
    if (errors[0]) throw new Error(`it is not valid JSON at ${this.describe(errors[0])}`);
    if (!isObject(value)) throw new Error('it does not hold a JSON object');
  }

  get(path: JSONPath): unknown {
    const descend = (value: unknown, key: string | number): unknown => Object(value)[key];
    return path.reduce(descend, parse(this.body));
  }

  /** `undefined` removes the value; an index of -1 appends to a list. */
  set(path: JSONPath, value: unknown): void {
    const indent = /^[ \t]+(?=")/m.exec(this.body)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
    this.body = applyEdits(this.body, modify(this.body, path, value, { formattingOptions }));
  }

  toString(): string {
    return this.mark + this.body;
  }

  private describe({ error, offset }: ParseError): string {
    const lines = this.body.slice(0, offset).split('\n');
    const problem = printParseErrorCode(error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1} (${problem})`;
  }
}
