// Renders a report as an HTML page that needs no network and runs no script.
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { type Block, citedExhibits, findExhibit, type Section } from '../../../document/blocks.js';
import { sum } from '../../../stats/summary.js';
import { describeStale, type OutputFormat, updateFolder } from '../../../store/output-folder.js';
import { writeOutput } from '../../../store/outputs.js';
import { entryAt } from '../../../store/plain-files.js';
import type { ReportSession } from '../../compute/selection/selection.js';
import { findThreadHosts } from '../../compute/selection/thread-hosts.js';
import type { Report } from '../../report.js';
import { describeSessions } from './folder.js';
import { blockMarkup, sessionLink } from './html-blocks.js';
import { openingMarkup } from './html-opening.js';
import { cycleAnchor, sessionAnchor, sessionLine, sessionMarkup, textLength } from './html-sessions.js';
import { STYLE } from './html-style.js';
import { type CycleLinker, threadLine, threadMarkup } from './html-thread.js';
import { type Content, html, type Markup } from './markup.js';

/** With more characters of transcripts and verdicts than this, one page would be slow to open. */
const MOST_IN_ONE_PAGE = 20_000_000;
const THREAD_ANCHOR = 'thread';
const SESSIONS = { name: 'transcripts', title: 'Transcripts and verdicts' };

const sessionFile = (index: number): string => `${sessionAnchor(index)}.html`;
const sectionAnchor = (name: string): string => `section-${name}`;

/** `pageOf` gives the address of the page that a session is on. */
function linkCycles({ subjects }: Report, pageOf: (index: number) => string): CycleLinker {
  const indexes = new Map(subjects.map(({ log }, index) => [log, index]));
  return (log, cycle) => {
    const index = indexes.get(log);
    return index === undefined ? undefined : `${pageOf(index)}#${cycleAnchor(index, cycle)}`;
  };
}

function framed(title: string, notice: string | null, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>${title} · untasked</title>
<style>${STYLE}</style>
</head>
<body>
${notice && html`<p class="notice">${notice}</p>`}
${body}
</body>
</html>
`.source;
}

/** `folder` is where the sessions' own pages are, when they are not in this one. */
export function htmlPage(report: Report, folder?: string): string {
  const { title, notice, sections, subjects } = report;
  const linkTo = (index: number, anchor?: string): string =>
    folder === undefined
      ? `#${anchor ?? sessionAnchor(index)}`
      : `${encodeURIComponent(folder)}/${sessionFile(index)}${anchor ? `#${anchor}` : ''}`;
  const links = new Map(subjects.map(({ log }, index) => [log.id, linkTo(index)]));
  const cited = citedExhibits(report);
  const anchorOf = (block: Block | undefined): string | undefined =>
    block && cited.includes(block) ? `evidence-${cited.indexOf(block) + 1}` : undefined;
  const opening = openingMarkup(report, {
    sessions: links,
    toSection: (name) => `#${sectionAnchor(name)}`,
    toEvidence: (finding) => `#${anchorOf(findExhibit(report, finding)) ?? sectionAnchor(finding.section)}`,
    toQuote({ session, cycle }) {
      const index = subjects.findIndex(({ log }) => log.id === session);
      return index < 0 ? undefined : linkTo(index, `${sessionAnchor(index)}-cycle-${cycle}`);
    },
  });

  const part = ({ name, title }: Omit<Section, 'blocks'>, content: Content): Markup =>
    html`<section id="${sectionAnchor(name)}"><a class="up" href="#top">top</a><h2>${title}</h2>\n${content}</section>\n`;
  const sessionEntry = (subject: ReportSession, index: number): Markup =>
    folder === undefined
      ? html`<details><summary>${subject.log.id} · ${sessionLine(subject)}</summary>\n${sessionMarkup(subject, index)}</details>\n`
      : html`<div>${sessionLink(subject.log.id, links)} · ${sessionLine(subject)}</div>\n`;
  const [hosts, linkToCycle] = [findThreadHosts(subjects), linkCycles(report, () => '')];
  const threadEntry = (subject: ReportSession, index: number): Content =>
    hosts.has(subject) &&
    (folder === undefined
      ? html`<details><summary>${threadLine(subject)}</summary>\n${threadMarkup(subject, linkToCycle)}</details>\n`
      : html`<div><a href="${linkTo(index, THREAD_ANCHOR)}">${threadLine(subject)}</a></div>\n`);
  const apart =
    folder !== undefined &&
    html`<p class="aside">Each has a page of its own in ${folder}. Keep that folder beside this file.</p>`;
  const parts = [...sections, ...(subjects.length > 0 ? [SESSIONS] : [])];

  return framed(title, notice, [
    html`<h1 id="top">${title}</h1>\n`,
    opening,
    html`<nav>${parts.map((each) => html`<a href="#${sectionAnchor(each.name)}">${each.title}</a>`)}</nav>\n`,
    sections.map((section) =>
      part(
        section,
        section.blocks.map((block) => blockMarkup(block, links, anchorOf(block))),
      ),
    ),
    subjects.length > 0 && part(SESSIONS, [apart, subjects.map(threadEntry), subjects.map(sessionEntry)]),
  ]);
}

/** Writes the page, and says what it wrote. A large study's sessions get a page each, in a folder beside it. */
export async function writePage(report: Report, path: string): Promise<string> {
  const isSplit = sum(report.subjects.map(textLength)) > MOST_IN_ONE_PAGE;
  const folder = `${path.replace(/\.html?$/i, '')}_sessions`;
  const back = html`<nav><a href="../${encodeURIComponent(basename(path))}">${report.title}</a></nav>`;
  const [hosts, linkToCycle] = [findThreadHosts(report.subjects), linkCycles(report, sessionFile)];
  function* renderPage(subject: ReportSession, index: number): Iterable<string> {
    const thread =
      hosts.has(subject) &&
      html`<h3 id="${THREAD_ANCHOR}">${threadLine(subject)}</h3>${threadMarkup(subject, linkToCycle)}`;
    yield framed(subject.log.id, report.notice, [back, sessionMarkup(subject, index), thread]);
  }
  const pages: OutputFormat = {
    names: /^session-\d+\.html$/,
    make: () =>
      (isSplit ? report.subjects : []).map((subject, index) => ({
        name: sessionFile(index),
        content: renderPage(subject, index),
      })),
    recognize: ({ read }) => (/^<!doctype html>\n.* · untasked<\/title>\n/s.test(read(1000)) ? 'own' : 'other'),
  };
  await writeOutput(path, htmlPage(report, isSplit ? basename(folder) : undefined));
  // A study that has shrunk may have left pages there.
  const hasPages = entryAt(folder)?.isDirectory() && readdirSync(folder).some((name) => pages.names.test(name));
  const content = { owner: 'page', formats: { pages }, wanted: ['pages'], ...describeSessions(report) };
  const notes = isSplit || hasPages ? describeStale(await updateFolder(folder, content)) : [];
  return [`Wrote ${path}${isSplit ? `, and a page for each session in ${folder}` : ''}.`, ...notes].join(' ');
}
