// The errors of system calls, and the ways in which a process or a whole command ends early.

/** Each has its number in WASI, and its words. */
const ERRORS = {
  EACCES: [2, 'permission denied'],
  EBADF: [8, 'bad file descriptor'],
  ECHILD: [12, 'no child processes'],
  EEXIST: [20, 'file already exists'],
  EINTR: [27, 'interrupted'],
  EINVAL: [28, 'invalid argument'],
  EISDIR: [31, 'is a directory'],
  ELOOP: [32, 'too many levels of symbolic links'],
  ENAMETOOLONG: [37, 'file name too long'],
  ENOENT: [44, 'no such file or directory'],
  ENOEXEC: [45, 'exec format error'],
  ENOTDIR: [54, 'not a directory'],
  ENOTEMPTY: [55, 'directory not empty'],
  EPIPE: [64, 'broken pipe'],
  ESPIPE: [70, 'illegal seek'],
  ESRCH: [71, 'no such process'],
} as const;

/** just-bash's commands read the code and the message, which are like Node's. */
export class SystemError extends Error {
  readonly number: number;
  /** As commands print it, such as "No such file or directory". */
  readonly reason: string;

  constructor(
    readonly code: keyof typeof ERRORS,
    path: string,
  ) {
    const [number, words] = ERRORS[code];
    super(`${code}: ${words}, '${path}'`);
    this.number = number;
    this.reason = words.charAt(0).toUpperCase() + words.slice(1);
  }
}

export function fail(code: SystemError['code'], path = ''): never {
  throw new SystemError(code, path);
}

/** What `find` returns, or undefined if it fails as a system call does. */
export function attempt<Value>(find: () => Value): Value | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof SystemError) return undefined;
    throw error;
  }
}

/** A mistake in a command's arguments or input. It is printed after the command's name. */
export class UsageError extends Error {}

/** Thrown to end a process, with a status or by a signal. */
export class Exit {
  constructor(
    readonly status: number,
    readonly signal = 0,
  ) {}
}

/** Ends all of a command's processes and discards its changes. The message is a clause. */
export class Stop extends Error {}
