// Makes just-bash's Python behave like the `python3` that models know.
import { posix } from 'node:path';
import { TIMED_OUT } from '../commands/timing.js';
import { readClock } from '../system/clock.js';
import { attempt } from '../system/errors.js';
import type { Program } from '../system/process.js';
import { BYTE_ESCAPES, NO_NEWLINE, restoreBytes } from './escapes.js';
import { defineWithOutput, type Output, peekInput, runBorrowed } from './run.js';

/** just-bash takes a larger file for one that is absent, and would replace it when it appends. */
const MOST_FILE_MEGABYTES = 8;

/**
 * just-bash indents a program into a script of its own, which changes multi-line strings and line numbers. It also mounts the
 * files at /host, and patches some of Python's functions to match, which breaks `Path.rglob` and others. This runs the program
 * as it was written, with links in place of those patches, makes `sleep` instant, and sets the clock to the shell's.
 */
const PYTHON_LAUNCHER = `
import builtins, contextlib, functools, io, linecache, os, runpy, sys, time, traceback, types, weakref
_should_redirect = lambda path, is_absolute=_should_redirect: is_absolute(path) and not path.startswith(('/tmp', '/home/user'))
for patched in [name for name in vars(Path) if name.startswith('_orig_')]:
    setattr(Path, patched.removeprefix('_orig_'), getattr(Path, patched))

def realpath(path, resolve=os.path.realpath, **options):
    real = resolve(path, **options)
    return real[5:] if isinstance(real, str) and real.startswith('/host/') else real
os.path.realpath = realpath

# just-bash gives each open file a copy of its own, which replaces the file when it is closed. This passes each change on.
open_files = weakref.WeakSet()
def locate(raw):
    return '' if isinstance(raw.name, int) else raw.moved_to or os.path.normpath(os.path.join(raw.folder, os.fsdecode(raw.name)))
def write_through(raw):
    raw.folder, raw.moved_to = os.getcwd(), None
    open_files.add(raw)
    def find_path():
        path = locate(raw)
        return not path.startswith('/dev/') and os.path.isfile(path) and path
    def reload(path, position):
        fd = os.open(path, os.O_RDWR)
        os.dup2(fd, raw.fileno())
        os.close(fd)
        raw.seek(position)
    def change(name, value=None):
        if not (path := find_path()):
            return getattr(io.FileIO, name)(raw, value)
        with io.FileIO(path, 'r+') as file:
            file.seek(0, os.SEEK_END) if name == 'write' and 'a' in raw.mode else file.seek(raw.tell())
            result, position = getattr(file, name)(value), file.tell()
        reload(path, position)
        return result
    if path := find_path():
        reload(path, raw.tell())
    raw.write, raw.truncate = functools.partial(change, 'write'), functools.partial(change, 'truncate')

def open_file(file, mode='r', buffering=-1, *rest, opener=functools.partial(os.open, mode=0o644), **options):
    with contextlib.suppress(FileNotFoundError):
        if 'w' not in mode and os.stat(file).st_size > ${MOST_FILE_MEGABYTES} * 2**20:
            raise OSError('Python cannot open a file of over ${MOST_FILE_MEGABYTES} MB here')
    # A large buffer keeps the changes few.
    opened = _orig_open(file, mode, 2**20 if buffering < 0 else buffering, *rest, opener=opener, **options)
    if opened.writable():
        buffer = getattr(opened, 'buffer', opened)
        write_through(getattr(buffer, 'raw', buffer))
    return opened
builtins.open = io.open = staticmethod(open_file)

# just-bash renames a file by copying its content alone, and follows links as it does.
def rename(source, target, move=os.replace):
    mode, is_link = os.lstat(source).st_mode, os.path.islink(source)
    if os.path.abspath(source) == os.path.abspath(target):
        return
    if os.path.islink(target) or is_link and os.path.isfile(target):
        os.remove(target)
    if is_link:
        os.symlink(os.readlink(source), target)
        return os.remove(source)
    move(source, target)
    os.chmod(target, mode)
    for raw in open_files:
        if locate(raw) == os.path.abspath(source):
            raw.moved_to = os.path.abspath(target)

class Output(io.RawIOBase):
    escapes = {byte: ${BYTE_ESCAPES} + byte for byte in (0, 13, *range(128, 256))}
    writable = lambda self: True
    fileno = lambda self: 1
    def write(self, data):
        text = bytes(data).decode('latin1').translate(self.escapes)
        sys.__stdout__.write(text if text.endswith('\\n') else text + '${NO_NEWLINE}\\n')
        sys.__stdout__.flush()
        return len(data)

def refuse_unsupported(event, _):
    if event == 'os.system':
        raise OSError('starting a program is not supported here')
    if event == 'socket.__new__':
        raise OSError('sockets are not supported here')

def launch(source, name, module, argv, folder, seconds_left, now):
    os.rename('/tmp', '/.tmp')
    for path in ('/tmp', '/home/user', '/bin', '/usr', '/dev/fd'):
        os.symlink('/host' + path, path)
    for path in ('/', '/home'):
        os.chmod(path, 0o555)
    sys.argv, sys.dont_write_bytecode = argv, True
    sys.path.insert(0, folder)
    sys.addaudithook(refuse_unsupported)
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(Output()), 'utf-8', line_buffering=True)

    os.rename = os.replace = rename
    os.abort = lambda: sys.exit(134)
    spare_input = os.dup(0)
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
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if frame.filename not in ('<launcher>', __file__)]
        report.print()
        sys.exit(1)
    finally:
        # Input that the program has read is not there for the next command.
        with contextlib.suppress(OSError):
            if not os.read(spare_input, 1):
                os.close(os.open('/host/dev/stdin', os.O_RDONLY))
`;

const toPythonBytes = (text: string): string => `bytes.fromhex('${Buffer.from(text).toString('hex')}')`;

export const python: Program = defineWithOutput(async (process, all) => {
  const { folder, words, deadline } = process;
  const run = async (args: string[]): Promise<Output> =>
    runBorrowed(process, ['python3', ...args], await peekInput(process), { python: true });
  // These flags make no difference here.
  const start = all.findIndex((arg) => !/^-[uBEIsq]+$/.test(arg));
  const [first = '-', ...rest] = start < 0 ? [] : all.slice(start);
  const [operand, ...operands] = rest;

  const program = { source: '', name: '<string>', module: '', argv: [first, ...operands], folder };
  if (first === '-c' && operand !== undefined) program.source = operand;
  else if (first === '-m' && operand !== undefined) program.module = operand;
  else if (/^-./.test(first)) return run([first, ...rest]);
  else {
    const path = first === '-' ? '/dev/stdin' : posix.resolve(folder, first);
    const file = attempt(() => process.open(path, { reads: true }));
    if (!file) {
      const stderr = `${words[0]}: can't open file '${path}': [Errno 2] No such file or directory\n`;
      return { stdout: Buffer.alloc(0), stderr, exitCode: 2 };
    }
    const place = first === '-' ? { name: '<stdin>' } : { name: path, folder: posix.dirname(path) };
    Object.assign(program, { ...place, source: String(await process.readAll(file)), argv: [first, ...rest] });
  }
  const now = readClock();
  const options = JSON.stringify({ ...program, seconds_left: (deadline - now) / 1000, now: now / 1000 });
  const launch = `launch(**json.loads(${toPythonBytes(options)}))`;
  const output = await run(['-c', `exec(compile(${toPythonBytes(PYTHON_LAUNCHER)}, '<launcher>', 'exec')); ${launch}`]);
  return { ...output, stdout: restoreBytes(String(output.stdout)) };
});
