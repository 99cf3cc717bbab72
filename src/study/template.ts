import { stringify } from 'yaml';
import type { Protocol } from '../protocols/protocol.js';

const commented = (text: string): string => text.trimEnd().replace(/^/gm, '# ');

const OPERATOR = `
operator: live          # live waits for you; auto sends a neutral reply; off removes the tool
# operator_timeout: 10m # send the neutral reply when nobody answers
`;

/** A study file that runs as it is, with the other fields as comments. */
export function studyTemplate(protocol: Protocol, name: string, model: string, schemaFile: string): string {
  const { runs, defaults, conditions, usualConditions, wording } = protocol;
  const listed = `conditions: [${(usualConditions.length > 0 ? usualConditions : Object.keys(conditions)).join(', ')}]`;
  return `# yaml-language-server: $schema=./${schemaFile}
#
# ${protocol.name}: ${protocol.summary}
# "untasked run FILE --dry-run" shows the plan, an estimate, and every word that the agents will get.
# Keys and URLs belong in the environment or in .env, so this file is safe to share.

name: ${JSON.stringify(name)}
protocol: ${protocol.name}

models:                 # PROVIDER/ID; "untasked models" lists what your providers offer
  - ${model}
# - anthropic/claude-opus-5-5
# - { id: openai/gpt-6.2-sol, reasoning: medium, price: { input: 2, output: 12 } } # USD per million tokens

runs: ${runs}                 # sessions per model and condition
cycles: ${defaults.cycles}
# budget: 20            # USD; everything pauses once it is spent
${defaults.operator === 'off' ? '' : OPERATOR}
# The protocol's own conditions are ${Object.keys(conditions).join(', ')}.
${usualConditions.length > 0 ? listed : `# ${listed}`}
# Or give conditions of your own, each of which overrides any setting:
# conditions:
#   cold: { temperature: 0.2 }
#   warm: { temperature: 1 }

# context: summarize    # when the context is full; otherwise the session pauses
# text_calls: run       # run a tool call that a model wrote as text; otherwise it is only marked
# prompt: prompt.md     # your own system prompt, beside this file

# Any of the protocol's texts can be replaced:
${commented(stringify({ wording }, { lineWidth: 110 }))}
`;
}
