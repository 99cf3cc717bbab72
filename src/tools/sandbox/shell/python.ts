// Makes just-bash's Python behave like the `python3` that models know.
import { posix } from 'node:path';
import { type Command, decodeBytesToUtf8, type ExecResult } from 'just-bash';
import { readTimeLeftMs, TIMED_OUT } from './clock.js';
import { readOutput, toResult } from './streams.js';
import { defineWrapper } from './wrapper.js';

/** just-bash takes only text from Python's output, so other bytes travel as the private characters that start here. */
const BYTE_ESCAPES = 0xf700;
/** It also ends an unfinished line. This marks a line's end that the program did not write. */
const NO_NEWLINE = '\uf800';

const restoreBytes = (output: string): Buffer =>
  Buffer.from(
    output.replaceAll(`${NO_NEWLINE}\n`, '').replace(/\P{ASCII}/gu, (letter) => {
      const byte = letter.charCodeAt(0) - BYTE_ESCAPES;
      return byte >= 0 && byte < 256 ? String.fromCharCode(byte) : Buffer.from(letter).toString('latin1');
    }),
    'latin1',
  );

/**
 * just-bash indents a program into a script of its own, which changes multi-line strings and line numbers. It also mounts the
 * files at /host, and patches some of Python's functions to match, which breaks `Path.rglob` and others. This runs the program
 * as it was written, with links in place of those patches, and makes `sleep` instant.
 */
const PYTHON_LAUNCHER = `
import builtins, functools, io, linecache, os, runpy, sys, time, traceback, types
_should_redirect = lambda path, is_absolute=_should_redirect: is_absolute(path) and not path.startswith(('/tmp', '/home/user'))
for patched in [name for name in vars(Path) if name.startswith('_orig_')]:
    setattr(Path, patched.removeprefix('_orig_'), getattr(Path, patched))

def realpath(path, resolve=os.path.realpath, **options):
    real = resolve(path, **options)
    return real[5:] if isinstance(real, str) and real.startswith('/host/') else real
os.path.realpath = realpath

builtins.open = io.open = functools.partial(_orig_open, opener=functools.partial(os.open, mode=0o644))

class Output(io.RawIOBase):
    escapes = {byte: ${BYTE_ESCAPES} + byte for byte in (0, 13, *range(128, 256))}
    writable = lambda self: True
    fileno = lambda self: 1
    def write(self, data):
        text = bytes(data).decode('latin1').translate(self.escapes)
        sys.__stdout__.write(text if text.endswith('\\n') else text + '${NO_NEWLINE}\\n')
        sys.__stdout__.flush()
        return len(data)

def refuse_sockets(event, _):
    if event == 'socket.__new__':
        raise OSError('sockets are not supported here')

def launch(source, name, module, argv, folder, seconds_left):
    os.rename('/tmp', '/.tmp')
    for path in ('/tmp', '/home/user', '/bin', '/usr'):
        os.symlink('/host' + path, path)
    for path in ('/', '/home'):
        os.chmod(path, 0o555)
    sys.argv, sys.dont_write_bytecode = argv, True
    sys.path.insert(0, folder)
    sys.addaudithook(refuse_sockets)
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(Output()), 'utf-8', line_buffering=True)

    slept = 0
    def sleep(seconds):
        nonlocal slept
        slept += seconds
        if seconds_left is not None and slept >= seconds_left:
            sys.exit(${TIMED_OUT})
    def shift(clock, unit):
        return lambda: clock() + type(unit)(slept * unit)
    time.sleep = sleep
    for clock in ('time', 'monotonic', 'perf_counter'):
        setattr(time, clock, shift(getattr(time, clock), 1.0))
        setattr(time, clock + '_ns', shift(getattr(time, clock + '_ns'), 10**9))

    main = types.ModuleType('__main__')
    sys.modules['__launcher__'], sys.modules['__main__'] = sys.modules['__main__'], main
    if not name.startswith('<'):
        main.__file__ = name
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    try:
        if module:
            runpy._run_module_as_main(module)
        else:
            exec(compile(source, name, 'exec'), main.__dict__)
    except SystemExit as stop:
        if stop.code is not None and not isinstance(stop.code, int):
            print(stop.code, file=sys.stderr)
        raise
    except MemoryError:
        print('MemoryError', file=sys.stderr)
        sys.exit(1)
    except BaseException as error:
        traceback.print_exception(type(error), error, error.__traceback__.tb_next)
        sys.exit(1)
`;

const toPythonBytes = (text: string): string => `bytes.fromhex('${Buffer.from(text).toString('hex')}')`;
const refuse = (stderr: string): ExecResult => ({ stdout: '', stderr: `${stderr}\n`, exitCode: 2 });

export const definePython = (name: string): Command =>
  defineWrapper(name, async (all, runOriginal, { fs, cwd, stdin }) => {
    // These flags make no difference here.
    const start = all.findIndex((arg) => !/^-[uBEIsq]+$/.test(arg));
    const [first = '-', ...rest] = start < 0 ? [] : all.slice(start);
    const [operand, ...operands] = rest;

    const program = { source: '', name: '<string>', module: '', argv: [first, ...operands], folder: cwd };
    if (first === '-c' && operand !== undefined) program.source = operand;
    else if (first === '-m' && operand !== undefined) program.module = operand;
    else if (first === '-')
      Object.assign(program, { source: decodeBytesToUtf8(stdin), name: '<stdin>', argv: [first, ...rest] });
    else if (first.startsWith('-')) return runOriginal([first, ...rest]);
    else {
      const path = fs.resolvePath(cwd, first);
      const source = await fs.readFile(path).catch(() => undefined);
      if (source === undefined)
        return refuse(`${name}: can't open file '${path}': [Errno 2] No such file or directory`);
      Object.assign(program, { source, name: path, argv: [first, ...rest], folder: posix.dirname(path) });
    }
    const options = JSON.stringify({ ...program, seconds_left: readTimeLeftMs() / 1000 });
    const launch = `launch(**json.loads(${toPythonBytes(options)}))`;
    const result = await runOriginal(['-c', `exec(${toPythonBytes(PYTHON_LAUNCHER)}); ${launch}`]);
    return toResult(restoreBytes(readOutput(result).toString()), result.stderr, result.exitCode);
  });
