// Makes just-bash's Python behave like the `python3` that models know.
import { posix } from 'node:path';
import { type Command, decodeBytesToUtf8, type ExecResult } from 'just-bash';
import { readTimeLeftMs, TIMED_OUT } from './clock.js';
import { BYTE_ESCAPES, NO_NEWLINE, readOutput, restoreBytes, toResult } from './streams.js';
import { defineWrapper } from './wrapper.js';

/**
 * just-bash indents a program into a script of its own, which changes multi-line strings and line numbers. It also mounts the
 * files at /host, and patches some of Python's functions to match, which breaks `Path.rglob` and others. This runs the program
 * as it was written, with links in place of those patches, makes `sleep` instant, and sets the clock to the shell's.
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

def launch(source, name, module, argv, folder, seconds_left, now):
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
    def shift(clock, unit, ahead):
        return lambda: clock() + type(unit)((ahead + slept) * unit)
    time.sleep = sleep
    for clock, ahead in (('time', now - time.time()), ('monotonic', 0), ('perf_counter', 0)):
        setattr(time, clock, shift(getattr(time, clock), 1.0, ahead))
        setattr(time, clock + '_ns', shift(getattr(time, clock + '_ns'), 10**9, ahead))
    def default_to(present, convert):
        # logging keeps one of these in a class, where a plain function would become a method.
        return staticmethod(lambda moment=None: convert(present() if moment is None else moment))
    for convert in ('gmtime', 'localtime', 'ctime'):
        setattr(time, convert, default_to(time.time, getattr(time, convert)))
    time.asctime = default_to(time.localtime, time.asctime)
    time.strftime = lambda form, moment=None, write=time.strftime: write(form, moment or time.localtime())
    # The datetime that is written in C reads the host's clock, and the one in Python asks time.time.
    sys.modules['_datetime'] = None
    sys.modules.pop('datetime', None)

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
    const options = JSON.stringify({ ...program, seconds_left: readTimeLeftMs() / 1000, now: Date.now() / 1000 });
    const launch = `launch(**json.loads(${toPythonBytes(options)}))`;
    const result = await runOriginal(['-c', `exec(${toPythonBytes(PYTHON_LAUNCHER)}); ${launch}`]);
    return toResult(restoreBytes(readOutput(result).toString()), result.stderr, result.exitCode);
  });
