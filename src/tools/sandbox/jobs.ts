// The messages between the main program and its sandbox processes, and the limits on each kind of job.
import type { FileChange } from '../../session/file-changes.js';
import type { Workspace } from '../../session/workspace.js';

/** Seconds are processor time. */
export const CODE_LIMITS = { seconds: 5, megabytes: 64, characters: 10_000 };
export const SHELL_LIMITS = {
  seconds: 20,
  megabytes: 512,
  characters: 20_000,
  commands: 1_000_000,
  processes: 250,
  pipedMegabytes: 32,
  /** On the simulated clock. */
  backgroundSeconds: 60,
};
/** A test holds this to what is installed. */
export const SHELL_VERSION = 'bash 5.2.15, toybox 0.8.9, awk version 20250116, jq-1.8.2, just-bash 3.6.0';
export const HOME = '/home/user';
export const OUT_OF_MEMORY = 'stopped because it ran out of memory';

export interface CommandRequest {
  command: string;
  /** The command works on a copy. */
  files: Workspace;
  stdin?: string;
  /** Environment variables. They are treated as data: a command that would run one as code is stopped. */
  variables?: Record<string, string>;
  /** The ISO time at which the command's clock starts. By default it is the present. */
  now?: string;
}

export interface CommandOutcome {
  stdout: string;
  stderr: string;
  exitCode: number;
  /** Why the command could not run or was stopped, as a clause. It has then changed nothing. */
  problem?: string;
  /** Commands that were not found anywhere in the script, whatever became of their error and exit status. */
  notFound: string[];
  changes: FileChange[];
}

export type CommandJob = CommandRequest & { now: string };
export type Job = { seconds: number } & ({ code: string } | CommandJob);

export interface JobOutcome {
  /** What a script printed, also if it was stopped. */
  printed: string;
  problem?: string;
  /** Whether it was stopped while it used no processor time. */
  wasStuck?: boolean;
  command?: CommandOutcome;
}

export type ThreadMessage = 'started' | { print: string } | Omit<JobOutcome, 'printed'>;
export type ProcessMessage = 'started' | { outcome: JobOutcome; isReusable: boolean };
