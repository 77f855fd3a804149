import * as z from 'zod/mini';

const SCOPES = {
  session: 'for this session',
  cliArg: 'for this session',
  localSettings: 'in this project',
  projectSettings: 'in this project, for everyone who shares its settings',
  userSettings: 'in every project',
} as const;

const MODES: Record<string, string> = {
  acceptEdits: 'All file edits and common file commands',
  bypassPermissions: 'Everything, with no more prompts',
};

const destination = z.enum(Object.keys(SCOPES) as (keyof typeof SCOPES)[]);
const suggestionSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('addRules'),
    behavior: z.literal('allow'),
    rules: z.array(z.object({ toolName: z.string(), ruleContent: z.optional(z.string()) })),
    destination,
  }),
  z.object({ type: z.literal('addDirectories'), directories: z.array(z.string()), destination }),
  z.object({ type: z.literal('setMode'), mode: z.string(), destination }),
]);

function describe(suggestion: z.infer<typeof suggestionSchema>): string[] {
  switch (suggestion.type) {
    case 'addRules':
      return suggestion.rules.map(({ toolName, ruleContent }) =>
        ruleContent ? `${toolName}(${ruleContent})` : `Any use of ${toolName}`,
      );
    case 'addDirectories':
      return suggestion.directories.map((folder) => `Access to ${folder}`);
    default:
      return [MODES[suggestion.mode] ?? `Switch to ${suggestion.mode} mode`];
  }
}

/** What "always" grants, and the suggestions that grant it. One that cannot be put in words is not granted. */
export function readGrants(offered: unknown[] = []): { grants: string[]; suggestions: unknown[] } {
  const suggestions = offered.flatMap((raw) => suggestionSchema.safeParse(raw).data ?? []);
  const grants = suggestions.flatMap((suggestion) =>
    describe(suggestion).map((what) => `${what}, ${SCOPES[suggestion.destination]}`),
  );
  return { grants, suggestions };
}
