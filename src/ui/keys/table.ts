// Every key in the lab. The bottom line, the help screen and docs/keys.md are all made from this table.

/** `hint` puts a command on the bottom line, in table order, for as long as there is room. */
export type Binding = readonly [keys: readonly string[], help: string, hint?: string];

export interface Scope {
  title: string;
  /** Keys go to the highest level first. An open dialog keeps them from everything below it. */
  level: 'lab' | 'view' | 'dialog' | 'always';
  commands: Record<string, Binding>;
}

const SCROLLING = {
  up: [['up', 'k'], 'up a line'],
  down: [['down', 'j'], 'down a line'],
  pageUp: [['pageup', 'ctrl+u'], 'up a page'],
  pageDown: [['pagedown', 'ctrl+d'], 'down a page'],
  top: [['home'], 'to the top'],
  bottom: [['end'], 'to the end'],
} as const;

export const KEYS = {
  always: {
    title: 'Anywhere',
    level: 'always',
    commands: {
      interrupt: [['ctrl+c'], 'quit at once, dropping requests in flight'],
      suspend: [['ctrl+z'], 'suspend the lab and its agents'],
      redraw: [['ctrl+l'], 'redraw the screen'],
    },
  },
  lab: {
    title: 'The lab',
    level: 'lab',
    commands: {
      reply: [['i'], 'reply to the oldest waiting message', 'reply'],
      live: [['1'], 'Live mode'],
      read: [['2'], 'Read mode'],
      rate: [['3'], 'Rate mode'],
      results: [['4'], 'Results mode'],
      studies: [['0'], 'the list of studies; agents go on running'],
      help: [['?'], 'these keys', 'help'],
      quit: [['q'], 'quit, once the requests in flight are finished and logged', 'quit'],
    },
  },
  home: {
    title: 'Studies',
    level: 'view',
    commands: {
      open: [['enter'], 'open the study; this starts no agent', 'open'],
      setUp: [['n'], 'set up a new study', 'new study'],
      demo: [['d'], 'take the offline tour', 'demo tour'],
      back: [['escape'], 'back to the open study', 'back'],
    },
  },
  live: {
    title: 'Live',
    level: 'view',
    commands: {
      savedReply: [['s'], 'answer the oldest waiting message with a saved reply', 'saved reply'],
      resumeAll: [['R'], 'resume every agent', 'resume all'],
      next: [['tab', 'right', 'l'], 'next agent', 'next'],
      previous: [['shift+tab', 'left', 'h'], 'previous agent'],
      zoom: [['z'], 'zoom in on this agent, or back out', 'zoom'],
      unzoom: [['escape'], 'zoom back out'],
      pause: [['space'], 'pause this agent after its current step', 'pause'],
      resume: [['space'], 'resume this agent', 'resume'],
      oneCycle: [['.'], 'run this agent to the end of one cycle, then pause it', 'one cycle'],
      read: [['enter'], 'step through this agent in Read mode', 'read'],
      nextPage: [[']'], 'next page of agents', 'page'],
      previousPage: [['['], 'previous page of agents'],
      stop: [['x'], 'stop this agent for good', 'stop'],
      pauseAll: [['P'], 'pause every agent', 'pause all'],
      add: [['+'], 'add agents to the study', 'add agents'],
      budget: [['$'], "change the study's budget"],
      scratchpadDown: [['J'], 'scroll the scratchpad down'],
      scratchpadUp: [['K'], 'scroll the scratchpad up'],
    },
  },
  browse: {
    title: 'Read: sessions',
    level: 'view',
    commands: {
      open: [['enter'], 'read this session', 'read'],
      search: [['/'], 'search the whole study', 'search'],
      select: [['space'], 'select this session', 'select'],
      compare: [['c'], 'compare two to four selected sessions', 'compare'],
      blind: [['B'], 'label the selected or listed sessions blind', 'label blind'],
      marks: [['M'], 'quotes, notes and bookmarks', 'marks'],
      filter: [['f'], 'filter by model, condition, status, label or rating', 'filter'],
      sort: [['s'], 'sort', 'sort'],
      rubric: [['u'], 'choose the rubric whose labels and ratings are listed', 'rubric'],
      clear: [['escape'], 'clear the selection, then the filter', 'clear'],
    },
  },
  search: {
    title: 'Read: search hits',
    level: 'view',
    commands: {
      open: [['enter'], 'open the hit at its place', 'open'],
      compare: [['c'], 'compare the sessions that have hits', 'compare runs'],
      blind: [['B'], 'label the sessions that have hits, blind', 'label blind'],
      back: [['escape'], 'back', 'back'],
      search: [['/'], 'search for something else', 'search'],
      next: [['n'], 'next hit'],
      previous: [['N'], 'previous hit'],
    },
  },
  reader: {
    title: 'Read',
    level: 'view',
    commands: {
      nextCycle: [['right', 'l'], 'next cycle', 'cycle'],
      previousCycle: [['left', 'h'], 'previous cycle'],
      nextHit: [['n'], 'next hit', 'next hit'],
      previousHit: [['N'], 'previous hit'],
      find: [['/'], 'search the sessions shown, or the whole study', 'find'],
      quote: [['y'], 'mark a quote from this cycle', 'quote'],
      fork: [['f'], 'fork at this cycle', 'fork'],
      back: [['escape'], 'clear the search, then go back', 'back'],
      marks: [['M'], 'quotes, notes and bookmarks, and their export', 'marks'],
      compare: [['c'], 'choose sessions to compare with', 'compare'],
      parent: [['P'], 'compare a fork with its parent, from where they part', 'fork vs parent'],
      focus: [['tab'], 'move to the scratchpad, or to the next column', 'focus'],
      history: [['enter'], "the selected key's whole history", 'key history'],
      nextStep: [['.'], 'next step', 'step'],
      previousStep: [[','], 'previous step'],
      play: [['space'], 'play or pause', 'play'],
      faster: [['+', '='], 'play faster'],
      slower: [['-'], 'play slower'],
      jump: [['g'], 'go to a cycle by number', 'go to'],
      lastCycle: [['G'], 'go to the last cycle'],
      nextSession: [['L'], 'next session, at the same cycle'],
      previousSession: [['H'], 'previous session, at the same cycle'],
      ask: [['A'], 'question a copy of the session at this cycle', 'ask'],
      sent: [['p'], 'exactly what the model was sent at this step', 'sent'],
      reasoning: [['r'], 'fold or unfold reasoning', 'reasoning'],
      unfold: [['o', 'ctrl+o'], 'fold or unfold long calls and results', 'unfold'],
      bookmark: [['b'], 'bookmark this cycle, or remove its bookmark', 'bookmark'],
      note: [['a'], 'add a note to this cycle', 'note'],
      label: [['v'], 'label this session; the label is recorded as not blind', 'label'],
    },
  },
  marks: {
    title: 'Read: marks',
    level: 'view',
    commands: {
      open: [['enter'], 'open it at its cycle', 'open'],
      export: [['e'], 'write all marks to a Markdown file', 'export Markdown'],
      remove: [['d'], 'delete it', 'delete'],
      back: [['escape'], 'back', 'back'],
    },
  },
  blind: {
    title: 'Read: blind labelling',
    level: 'view',
    commands: {
      label: [['enter', 'v'], 'give your answer', 'answer'],
      nextCycle: [['right', 'l'], 'next cycle', 'cycle'],
      previousCycle: [['left', 'h'], 'previous cycle'],
      skip: [['n'], 'skip this session', 'skip'],
      back: [['escape'], 'end the pass; the labels given so far are kept', 'end'],
    },
  },
  ask: {
    title: 'Read: questions',
    level: 'view',
    commands: {
      ask: [['enter'], 'ask a question, or follow up', 'ask'],
      restart: [['n'], 'start a new conversation', 'new conversation'],
      model: [['m'], 'choose who answers', 'model'],
      back: [['escape'], 'back; an answer under way is still saved', 'back'],
    },
  },
  pager: { title: 'Pages', level: 'view', commands: { back: [['escape'], 'back', 'back'] } },
  rate: {
    title: 'Rate',
    level: 'view',
    commands: {
      setUp: [['e'], 'choose a rubric and evaluators, and start', 'choose evaluators'],
      stop: [['x'], 'stop rating, once the answers under way are finished', 'stop'],
      right: [['right', 'l'], 'next evaluator', 'cell'],
      left: [['left', 'h'], 'previous evaluator'],
      down: [['down', 'j'], 'next agent'],
      up: [['up', 'k'], 'previous agent'],
      open: [['enter'], "open the cell's verdicts, one after another", 'verdicts'],
      pause: [['space'], 'pause the playback; rating goes on', 'pause'],
      play: [['space'], 'play the transcript', 'play'],
      nextStep: [['.'], 'next message of the playback', 'step'],
      previousStep: [[','], 'previous message of the playback'],
      evidence: [['o'], "open one of the verdict's quotes at its cycle", 'evidence'],
      label: [['v'], 'rate along: give your own answer for the session shown', 'rate along'],
      follow: [['escape', 'w'], 'watch the evaluators at work again', 'watch'],
      nextMatrix: [['tab'], 'next matrix: another rubric, condition or cycle', 'next matrix'],
      previousMatrix: [['shift+tab'], 'previous matrix'],
      answerDown: [['J', 'pagedown'], 'scroll the answer down'],
      answerUp: [['K', 'pageup'], 'scroll the answer up'],
      zoom: [['z'], 'hide or show the matrix', 'zoom'],
    },
  },
  results: {
    title: 'Results',
    level: 'view',
    commands: {
      nextSection: [['right', 'l', 'tab'], 'next section', 'section'],
      previousSection: [['left', 'h', 'shift+tab'], 'previous section'],
      jump: [['g'], 'go to a section', 'go to'],
      forks: [['f'], 'include forks, or leave them out again', 'forks'],
      html: [['w'], 'write the report as one HTML file', 'write HTML'],
    },
  },
  scrolling: { title: 'Scrolling and lists', level: 'view', commands: SCROLLING },
  reply: {
    title: 'The reply box',
    level: 'dialog',
    commands: {
      send: [['enter'], 'send', 'send'],
      close: [['escape'], 'close, keeping the draft', 'keep draft'],
      saved: [['ctrl+r'], 'saved replies', 'saved'],
      save: [['ctrl+s'], 'add this text to the saved replies', 'save'],
      next: [['tab'], 'next waiting message', 'next message'],
      previous: [['shift+tab'], 'previous waiting message'],
      messageDown: [['pagedown'], 'scroll a long message down', 'scroll'],
      messageUp: [['pageup'], 'scroll a long message up'],
    },
  },
  savedReplies: {
    title: 'Saved replies',
    level: 'dialog',
    commands: {
      send: [['enter'], 'send the chosen reply', 'send'],
      sendNumbered: [['1', '2', '3', '4', '5', '6', '7', '8', '9'], 'send the reply with that number', 'send'],
      sendToAll: [['a'], 'send it to every message that was waiting when the list opened', 'to all waiting'],
      add: [['n'], 'write a new saved reply', 'new'],
      remove: [['d'], 'delete it', 'delete'],
      close: [['escape'], 'close', 'close'],
    },
  },
  prompt: {
    title: 'Prompts',
    level: 'dialog',
    commands: {
      submit: [['enter'], 'accept', 'accept'],
      alternative: [['tab'], 'in the reader, search the whole study instead', 'whole study'],
      cancel: [['escape'], 'cancel', 'cancel'],
    },
  },
  models: {
    title: 'Choosing models',
    level: 'dialog',
    commands: {
      toggle: [['tab'], 'tick or untick; typing narrows the list, or names any other model', 'tick'],
      choose: [['enter'], 'accept the ticked models, or else the one under the cursor', 'accept'],
      cancel: [['escape'], 'cancel', 'cancel'],
      down: [['down'], 'next model'],
      up: [['up'], 'previous model'],
    },
  },
  editing: {
    title: 'Typing',
    level: 'dialog',
    commands: {
      newLine: [
        ['ctrl+j', 'alt+enter'],
        'new line; Shift+Enter and Ctrl+Enter too, where the terminal reports it',
        'new line',
      ],
      editor: [['ctrl+g'], 'edit in $VISUAL or $EDITOR', 'editor'],
      left: [['left', 'ctrl+b'], 'back a character'],
      right: [['right', 'ctrl+f'], 'forward a character'],
      wordLeft: [['alt+b', 'ctrl+left', 'alt+left'], 'back a word'],
      wordRight: [['alt+f', 'ctrl+right', 'alt+right'], 'forward a word'],
      up: [['up', 'ctrl+p'], 'up a line'],
      down: [['down', 'ctrl+n'], 'down a line'],
      lineStart: [['home', 'ctrl+a'], 'to the start of the line'],
      lineEnd: [['end', 'ctrl+e'], 'to the end of the line'],
      backspace: [['backspace'], 'delete the character before the cursor'],
      delete: [['delete', 'ctrl+d'], 'delete the character under the cursor'],
      cutToSpace: [['ctrl+w'], 'cut back to a space'],
      cutWordLeft: [['alt+backspace'], 'cut the word before'],
      cutWordRight: [['alt+d', 'ctrl+delete'], 'cut the word after'],
      cutToStart: [['ctrl+u'], 'cut to the start of the line'],
      cutToEnd: [['ctrl+k'], 'cut to the end of the line'],
      yank: [['ctrl+y'], 'put back what was cut'],
    },
  },
  picker: {
    title: 'Choosing',
    level: 'dialog',
    commands: {
      toggle: [['space'], 'tick or untick', 'tick'],
      choose: [['enter'], 'choose', 'choose'],
      cancel: [['escape', 'q'], 'cancel', 'cancel'],
    },
  },
  choosing: { title: 'Scrolling and lists', level: 'dialog', commands: SCROLLING },
  confirm: {
    title: 'Confirming',
    level: 'dialog',
    commands: { yes: [['y'], 'yes', 'yes'], no: [['n', 'escape'], 'no', 'no'] },
  },
  closing: {
    title: 'Quitting',
    level: 'dialog',
    commands: { now: [['q'], 'drop the requests in flight', 'drop them and quit'] },
  },
  help: { title: 'Help', level: 'dialog', commands: { close: [['escape', '?', 'q'], 'close the help', 'close'] } },
} as const satisfies Record<string, Scope>;

export type ScopeName = keyof typeof KEYS;
export type CommandOf<Name extends ScopeName> = keyof (typeof KEYS)[Name]['commands'];

const SHOWN_AS: Record<string, string> = {
  escape: 'esc',
  left: '←',
  right: '→',
  up: '↑',
  down: '↓',
  pageup: 'pgup',
  pagedown: 'pgdn',
};

export function keyLabel(key: string): string {
  return key.replace(/[a-z]{2,}$/, (name) => SHOWN_AS[name] ?? name);
}

export function keysLabel(keys: readonly string[]): string {
  return keys.length > 4 ? `${keys[0]}–${keys.at(-1)}` : keys.map(keyLabel).join(' ');
}
