// Assembles tool calls from the fragments in a Chat Completions stream.
import { parseArguments, type ToolCall } from '../../../session/messages.js';
import type { Attempt } from '../../attempt.js';
import type { CallFragment, ExtraContent } from './chunk.js';

export interface StreamedCall extends ToolCall {
  index: number | undefined;
  extra: ExtraContent | undefined;
}

/** Joins fragments into calls. Servers omit or repeat both `index` and `id`, so neither alone tells calls apart. */
export class CallAssembler {
  readonly calls: StreamedCall[] = [];
  #earlyExtra: ExtraContent | undefined;

  constructor(private readonly emit: Attempt['emit']) {}

  add(fragment: CallFragment): void {
    const name = fragment.function?.name ?? '';
    const piece = fragment.function?.arguments ?? '';
    const current = this.#continuedBy(fragment);
    if (!name && !piece && !fragment.id) {
      // A thought signature may come alone, before or after its call.
      const signed = current ?? (this.calls.at(-1)?.index === undefined ? this.calls.at(-1) : undefined);
      if (signed) signed.extra = fragment.extra_content ?? signed.extra;
      else this.#earlyExtra = fragment.extra_content ?? this.#earlyExtra;
      return;
    }

    // Some servers close a call by sending all of it again.
    if (fragment.id && fragment.id === current?.id && name === current.name && isWholeRepeat(current, piece)) return;

    const call = current && !startsAnother(current, fragment) ? current : this.#start(fragment);
    call.id ||= fragment.id ?? '';
    call.extra = fragment.extra_content ?? call.extra;
    const fullName = name || call.name || current?.name || '';
    if (fullName !== call.name) {
      call.name += fullName;
      this.emit('call-name', fullName);
    }
    // Some servers open a call with "{}" and then stream its real arguments.
    call.arguments = (call.arguments === '{}' && piece.trim() ? '' : call.arguments) + piece;
    this.emit('call-arguments', piece);
  }

  #continuedBy({ index, id }: CallFragment): StreamedCall | undefined {
    const atIndex = index === undefined ? this.calls : this.calls.filter((call) => call.index === index);
    return atIndex.findLast((call) => id && call.id === id) ?? atIndex.at(-1);
  }

  #start({ index }: CallFragment): StreamedCall {
    const call = { id: '', name: '', arguments: '', index, extra: this.#earlyExtra };
    this.#earlyExtra = undefined;
    this.calls.push(call);
    return call;
  }
}

function isWholeRepeat(call: StreamedCall, piece: string): boolean {
  return piece !== '' && piece === call.arguments && parseArguments(piece) !== undefined;
}

function startsAnother(current: StreamedCall, { id, index, function: given }: CallFragment): boolean {
  const name = given?.name;
  const hasNewId = Boolean(id && current.id && id !== current.id);
  // A name in pieces comes before any arguments, and with an index.
  const hasNewName = Boolean(
    name && current.name && name !== current.name && (current.arguments || index === undefined),
  );
  if (hasNewName || (name && hasNewId)) return true;
  if ((id ? id === current.id : !name) && current.arguments === '{}') return false;
  const opensArguments = given?.arguments ? given.arguments.trimStart().startsWith('{') : hasNewId;
  return opensArguments && current.arguments.trimEnd().endsWith('}') && parseArguments(current.arguments) !== undefined;
}
