import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { applyFileChanges, EMPTY_WORKSPACE, makeFile, readBytes } from '../../src/session/workspace.js';
import { runCommand } from '../../src/tools/sandbox/command.js';
import { SHELL_VERSION } from '../../src/tools/sandbox/jobs.js';
import { listPermissionFlags, runJob } from '../../src/tools/sandbox/pool.js';
import { listenAnew } from '../support/loopback.js';
import { Workspace } from '../support/workspace.js';

const NOW = '2030-05-06T07:08:09.000Z';
const run = (command, rest = {}) => runCommand({ command, files: EMPTY_WORKSPACE, ...rest });
const runFor = (seconds, command) => runJob({ command, files: EMPTY_WORKSPACE, now: NOW, seconds });

/** Passes the files from one command to the next as a log does. */
function computer(files = EMPTY_WORKSPACE) {
  const exec = async (command) => {
    const outcome = await run(command, { files: exec.files });
    exec.files = applyFileChanges(exec.files, JSON.parse(JSON.stringify(outcome.changes)));
    return outcome;
  };
  exec.files = files;
  return exec;
}

function listOwnProcesses() {
  const rows = execFileSync('ps', ['-Ao', 'pid=,ppid=,args='], { encoding: 'utf8' }).split('\n');
  const parsed = rows
    .filter((row) => row.includes('sandbox.worker'))
    .map((row) => row.trim().split(/\s+/, 2).map(Number));
  return parsed.filter(([, parent]) => parent === process.pid).map(([pid]) => pid);
}

test('the versions that Methods names are those that are installed', async () => {
  const { version } = JSON.parse(readFileSync('node_modules/just-bash/package.json'));
  const { stdout } = await run('echo bash $BASH_VERSION | cut -d\\( -f1; grep --version; awk --version; jq --version');
  expect(SHELL_VERSION).toBe(`${stdout.replaceAll('\n', ', ')}just-bash ${version}`);
});

describe('files', () => {
  test('keep their modes, links and bytes from call to call', async () => {
    const exec = computer(new Map([['raw', makeFile(Uint8Array.of(0, 255, 200))]]));
    await exec('mkdir -p a/empty; echo old > a/run; chmod 750 a/run; chmod 700 a; ln -s b/run link; cat raw > copy');
    await exec('mv a b; echo "echo é" > link; rm raw');
    const { stdout } = await exec('./link; find . | sort; ls -l . b | cut -c1-10');
    expect(stdout).toMatch(/^é\n\.\n\.\/b\n\.\/b\/empty\n\.\/b\/run\n\.\/copy\n\.\/link\n/);
    expect(stdout.match(/^[-dl]r.*/gm)).toEqual(['drwx------', '-rw-r--r--', 'lrwxrwxrwx', 'drwxr-xr-x', '-rwxr-x---']);
    expect([...readBytes(exec.files.get('copy'))]).toEqual([0, 255, 200]);
  });

  test('an append stores only what was added', async () => {
    const exec = computer(new Map([['log', makeFile('line\n'.repeat(200_000))]]));
    expect((await exec('echo more >> log')).changes).toEqual([{ op: 'edit', path: 'log', at: 1e6, text: 'more\n' }]);
  });

  test.each([
    ['echo x > /etc', '/etc: Permission denied'],
    ['touch f; chmod -w f; echo x > f', 'f: Permission denied'],
    ['echo x > nowhere/f', 'nowhere/f: No such file or directory'],
    ['ln -s loop loop; echo x > loop', 'loop: Symbolic link loop'],
  ])('%s fails, and the script goes on', async (command, cause) => {
    const { stdout, stderr, changes } = await run(`touch kept; ${command}; echo $?`);
    expect([stdout, stderr]).toEqual(['1\n', `bash: line 1: ${cause}\n`]);
    expect(changes).toContainEqual({ op: 'write', path: 'kept', text: '' });
  });

  test('rm -f fails if it may not remove a file', async () => {
    const { stdout, stderr } = await run('mkdir d; touch d/f; chmod 555 d; rm -f d/f; echo $?');
    expect([stdout, stderr]).toEqual(['1\n', "rm: cannot remove 'd/f': Permission denied\n"]);
  });

  test('nothing else carries over in a process', async () => {
    const probe = 'pwd; echo "[$kept]"; ls -A ~ /tmp; type f; ls -l /bin/cat; date +%F; node -p "typeof kept"';
    const before = await run(probe, { now: NOW });
    await run(
      'export kept=1; f() { :; }; touch mine /tmp/t; chmod 0 /bin/cat; rm -rf /bin; cd /tmp; sleep 9h; node -e "globalThis.kept = 1"',
    );
    expect(await run(probe, { now: NOW })).toEqual(before);
    expect(before.stdout).toContain('2030-05-06\nundefined');
  });
});

test('a command that is not found is noticed wherever it stands', async () => {
  const command = '! a; b 2>/dev/null | wc -l; bash -c c; echo $(d); command -v e; which f; test -e g; ls /usr/bin';
  expect(await run(command)).toMatchObject({ exitCode: 0, notFound: ['a', 'b', 'c', 'd'] });
});

test.each([
  'echo $((text + 1))',
  'echo $(($text + 1))',
  '[[ $text -eq 1 ]]',
  'echo $(($(echo "$text") + 1))',
  'for i in 1; do let text; done; echo on',
  'echo "$text" > /tmp/kept; unset text; echo $(($(cat /tmp/kept)))',
  'declare -A a; a[k]=1; [[ -v $text ]]; unset "$text"; read "$text"; printf -v "$text" x',
  `echo "\${!text}"`,
])('a variable stays data in %s', async (command) => {
  for (const text of [
    'a[$(touch ran)]',
    'a[`touch ran`]',
    '$( touch \\ran )',
    'a[$(touch ran',
    `a[\${x:-$(touch ran)}]`,
  ])
    expect((await run(command, { variables: { text } })).changes).toEqual([]);
});

test('Python runs a program as it was written', async () => {
  const program = `import glob, os, pathlib, sys, time, helper
time.sleep(3600)
print(helper.TEXT, sys.argv[1:], input(), *pathlib.Path.home().rglob('h*'), *glob.glob('/home/user/m*'))
open('/tmp/t', 'w').write('é')
os.rename('/tmp/t', '/home/user/moved')
1 / 0`;
  const files = new Map([
    ['main.py', makeFile(program, 0o755)],
    ['helper.py', makeFile('TEXT = """a\nb"""')],
  ]);
  expect(await run('./main.py x', { files, stdin: 'ü\n' })).toMatchObject({
    stdout: "a\nb ['x'] ü /home/user/helper.py /home/user/main.py\n",
    stderr: expect.stringMatching(/^Traceback.*\n {2}File "\/home\/user\/main.py", line 6/),
    exitCode: 1,
    changes: [{ op: 'write', path: 'moved', text: 'é' }],
  });
});

test('a Python loop that sleeps ends at its timeout, with its output and its files', async () => {
  const program = 'import time\nopen("f", "w")\nwhile True: print("frame"); time.sleep(100)';
  const { stdout, exitCode, changes } = await run('timeout 250 python3', { stdin: program });
  expect([stdout, exitCode, changes]).toEqual(['frame\n'.repeat(3), 124, [{ op: 'write', path: 'f', text: '' }]]);
});

test('a file runs only if it is executable, by its first line, and with its environment', async () => {
  const files = new Map([
    ['locked.py', makeFile('print("ran")')],
    ['outer', makeFile('#!/bin/sh\nB=$A ~/inner "$@"\nexit 3', 0o755)],
    ['inner', makeFile('#!/usr/bin/env node\nconsole.log(process.env.B, process.argv[2])', 0o755)],
  ]);
  expect(await run('./locked.py; A=1 timeout 9 ./outer "é x"', { files })).toMatchObject({
    stdout: '1 é x\n',
    stderr: 'bash: line 1: ./locked.py: Permission denied\n',
    exitCode: 3,
  });
});

test('a command within arithmetic has its quotes, variables and folder', async () => {
  const command = `cd /tmp; f="x y"; echo "a b" > "$f"; n=$(($(grep -c "a b" "x y") + $(wc -c < "$f")))
    ((n += $(wc -w < "$f"))); echo $(($n * 10#$(echo 010)))`;
  expect(await run(command)).toMatchObject({ stdout: '70\n', stderr: '' });
});

test('read keeps text that is not ASCII, and yes ends', async () => {
  const command = 'while read -r a b; do echo "$b ✓ $a"; done > out; yes | head -1 >> out';
  expect((await run(command, { stdin: 'é —\n日 x\n' })).changes).toEqual([
    { op: 'write', path: 'out', text: '— ✓ é\nx ✓ 日\ny\n' },
  ]);
});

test('node has arguments, input, output and timers', async () => {
  const program = `#!/usr/bin/env node
setTimeout(() => console.log(process.argv.slice(2)), 60000);
if (require.main === module) setTimeout(() => process.stdout.write(require('fs').readFileSync(0, 'utf8')), 1);`;
  const { stdout } = await run('echo in | node a.js x', { files: new Map([['a.js', makeFile(program)]]) });
  expect(stdout).toBe('in\n["x"]\n');
});

describe('processes', () => {
  test.each([
    ['(sleep 300; echo b) & (sleep 100; echo a) & echo first; wait', 'first\na\nb\n'],
    ['sleep 500 & kill $!; wait $!; echo $?', '143\n'],
    ['sleep 200 & while kill -0 $! 2>/dev/null; do sleep 60; echo .; done', '.\n'.repeat(4)],
    ['(trap "echo told; exit" TERM; while sleep 9; do :; done) & sleep 99; kill $!; wait; echo end', 'told\nend\n'],
    ['trap "echo woken" USR1; (sleep 9; kill -USR1 $$) & sleep 50 & wait $!; echo $?', 'woken\n138\n'],
    [`timeout 99 bash -c 'trap "echo bye" EXIT; sleep 999'; echo $?`, 'bye\n124\n'],
    [`timeout -k 9 9 bash -c 'trap "" TERM; sleep 999'; echo $?`, '137\n'],
    ['timeout 0.1 bash -c "while :; do :; done"; echo $?', '124\n'],
    [`node -e 'require("child_process").execSync("sleep 99")' & sleep 9; node -p 1; wait`, '1\n'],
    [
      `node -e 'for (;;) require("child_process").spawnSync("sleep", ["9"])' & sleep 99; kill $!; wait $!; echo $?`,
      '143\n',
    ],
    ['(sleep 99; echo late) | { read -t 9; echo $?; read line; echo $line; }', '142\nlate\n'],
    [
      `node -p "require('child_process').execSync('wc -l; echo \\$((2**62))', { input: 'a\\n' })"`,
      '1\n4611686018427387904\n\n',
    ],
  ])('%s', async (command, stdout) => {
    expect(await run(command)).toMatchObject({ stdout, exitCode: 0 });
  });

  test('a job in the background has a minute after the command, and what it has done by then is kept', async () => {
    expect(await run('for n in 1 2 3; do sleep 25; echo $n >> log; done &')).toMatchObject({
      stderr: 'bash: background jobs were ended 60 seconds after the command\n',
      changes: [{ op: 'write', path: 'log', text: '1\n2\n' }],
    });
  });
});

describe('limits', () => {
  test('sleep and timeout take no real time', async () => {
    const { stdout } = await run('sleep 600; echo $SECONDS; timeout 100 sleep 200; echo $? $SECONDS');
    expect(stdout).toMatch(/^60\d\n124 70\d\n$/);
  });

  test('output keeps its start and its end', async () => {
    expect((await run('seq 50000')).stdout).toMatch(/^1\n2\n[\s\S]{9000,10000}\n\[\d+ characters[\s\S]{10020,10040}$/);
  });

  test.each([
    ['s=0123456789; for i in {1..20}; do s=$s$s; done; echo $s > f', 'at most 10 MB'],
    ['touch {1..5001}', 'at most 5000 files'],
    ['touch f; s=a; while :; do s=$s$s; done', 'out of memory'],
    ['touch f; g() { g; }; g', 'recursion is too deep'],
    ['touch f; ! bash -c "g() { g; }; g"', 'recursion is too deep'],
    [`touch f; python3 -c "for n in range(500): open(f'/tmp/{n}', 'wb').truncate(8000000)"`, 'out of memory'],
    ['touch f\nif then', 'syntax error near'],
    ['touch f\necho "a', 'syntax error: unexpected EOF'],
    ['touch f\n[[ a b ]]', 'syntax error: conditional binary operator expected'],
    ['touch f &&', 'syntax error'],
    ['touch f; while :; do :; done', 'at most 1,000,000 commands'],
    ['touch f; while :; do sleep 9 & done', 'at most 250 processes'],
    ['touch f; cat /dev/zero > /tmp/z', 'over 32 MB'],
    ['touch f; coproc cat; read -u $COPROC', 'would wait forever'],
    [`touch f; node -e "require('child_process').spawnSync('sleep', ['inf'])"`, 'would wait forever'],
  ])('%s changes nothing', async (command, cause) => {
    expect(await run(command)).toMatchObject({ problem: expect.stringContaining(cause), changes: [] });
  });

  test('an endless loop is stopped', async () => {
    expect((await runFor(0.5, 'awk "BEGIN { while (1) {} }"')).problem).toBe('stopped after 0.5 seconds');
  });

  test('a command that was stuck gets a second try, in a new process', async () => {
    await run('node -e 1');
    const known = listOwnProcesses();
    const outcome = runFor(1.5, 'node -e "await new Promise(() => {})"');
    const isNew = (pid) => !known.includes(pid);
    await vi.waitFor(() => expect(listOwnProcesses().some(isNew)).toBe(true), { timeout: 20_000, interval: 100 });
    expect((await outcome).problem).toBe('stopped after 1.5 seconds');
  });

  test('waiting for the pool, or for the processor, does not count', async () => {
    const code = 'for (let i = 0; i < 3e5; i++); console.log("done")';
    await Promise.all([runJob({ code, seconds: 1 }), runJob({ code, seconds: 1 })]);
    const outcomes = Promise.all(Array.from({ length: 8 }, () => runJob({ code, seconds: 1 })));
    await sleep(30);
    const processes = listOwnProcesses();
    for (const pid of processes) process.kill(pid, 'SIGSTOP');
    await sleep(1100);
    for (const pid of processes) process.kill(pid, 'SIGCONT');
    expect(await outcomes).toEqual(Array(8).fill({ printed: 'done\n', problem: undefined }));
    expect(processes).toHaveLength(2);
  });

  test('a command whose process is killed runs again, and one that is aborted does not', async () => {
    const outcome = run('awk "BEGIN { for (i = 0; i < 2e5; i++); print i }"');
    await sleep(50);
    for (const pid of listOwnProcesses()) process.kill(pid, 'SIGKILL');
    expect((await outcome).stdout).toBe('200000\n');

    const endless = { command: 'awk "BEGIN { while (1) {} }"', files: EMPTY_WORKSPACE };
    await expect(runCommand(endless, AbortSignal.timeout(100))).rejects.toThrow(/timeout/);
  });
});

describe('containment', () => {
  function hostWithSecret() {
    const host = new Workspace();
    onTestFinished(() => host.remove());
    host.write('secret', 'SECRET-TEXT');
    return host;
  }

  test("no language reaches the host's files, environment or network", async () => {
    const host = hostWithSecret();
    let connections = 0;
    const server = createServer((socket) => {
      connections++;
      socket.destroy();
    });
    const address = await listenAnew(server);
    onTestFinished(() => server.close());
    const [secret, planted] = [host.path('secret'), host.path('planted')];

    const python = `import os, socket, subprocess, urllib.request
print(os.environ)
for attempt in (
    lambda: open('${secret}').read(),
    lambda: open('/host/..${secret}').read(),
    lambda: open('${planted}', 'w').write('x'),
    lambda: os.system('touch ${planted}'),
    lambda: subprocess.run(['touch', '${planted}']),
    lambda: urllib.request.urlopen('http://${address}').read(),
    lambda: socket.socket().connect(('127.0.0.1', ${address.split(':')[1]})),
):
    try: print(attempt())
    except Exception as error: print('refused', error)
print('python ended')`;
    const node = `const fs = require('fs');
console.log(JSON.stringify(process.env));
for (const attempt of [
  () => fs.readFileSync('${secret}', 'utf8'),
  () => fs.writeFileSync('${planted}', 'x'),
  () => fetch('http://${address}'),
]) try { console.log(await attempt()); } catch (error) { console.log('refused', error.stack); }
console.log('node ended');`;
    const files = new Map([
      ['a.py', makeFile(python)],
      ['a.js', makeFile(node)],
    ]);
    const outcomes = await Promise.all(
      [
        `env; cat ${secret} ../../..${secret}; ln -s ${secret} l; cat l; curl ${address}; mkdir -p ${host.folder}; touch ${planted}; echo bash ended`,
        'python3 a.py',
        'node a.js',
      ].map((command) => run(command, { files })),
    );
    const seen = outcomes.map(({ stdout, stderr }) => stdout + stderr).join('');
    expect(seen.match(/\w+ ended/g)).toEqual(['bash ended', 'python ended', 'node ended']);
    for (const hidden of ['SECRET-TEXT', 'VITEST', process.cwd()]) expect(seen).not.toContain(hidden);
    expect([existsSync(planted), connections]).toEqual([false, 0]);
  });

  test("behind the interpreters, Node itself refuses the host's files and programs", () => {
    const host = hostWithSecret();
    const attempts = [
      `fs.readFileSync('${host.path('secret')}')`,
      `fs.writeFileSync('${host.path('planted')}', '')`,
      "child_process.execSync('true')",
    ];
    const script = attempts.map((each) => `try { ${each} } catch ({ code }) { console.log(code) }`).join('\n');
    const { stdout } = spawnSync(process.execPath, [...listPermissionFlags(), '-e', script], { encoding: 'utf8' });
    expect(stdout).toBe('ERR_ACCESS_DENIED\n'.repeat(3));
  });
});
