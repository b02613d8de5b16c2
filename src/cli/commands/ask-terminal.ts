import { createInterface } from 'node:readline';
import pLimit from 'p-limit';
import type { AgentEvent } from '../../fronts/agent/agent.js';
import { type Approval, noApproverError } from '../../fronts/agent/tool-call.js';
import { escapeControlCharacters } from '../../util/control-characters.js';
import { printToStderr, warn } from '../terminal.js';

/** Prints an agent's events: the model's text to stdout, and tool calls and their results to stderr. */
export function createAgentPrinter(showsText: boolean): { show(event: AgentEvent): void; endLine(): void } {
  let isMidLine = false;
  let hasReportedThinking = false;
  function endLine(): void {
    if (isMidLine) process.stdout.write('\n');
    isMidLine = false;
  }
  function show(event: AgentEvent): void {
    if (event.type === 'text') {
      if (!showsText) return;
      process.stdout.write(escapeControlCharacters(event.text.replaceAll('\r', '')));
      isMidLine = !event.text.endsWith('\n');
      return;
    }
    if (event.type === 'thinking') {
      if (!hasReportedThinking && !isMidLine) report('Thinking…');
      hasReportedThinking = true;
      return;
    }
    endLine();
    if (event.type === 'request') hasReportedThinking = false;
    if (event.type === 'request' && event.leftOut)
      warn(`${event.leftOut} tools are left out, since the model's list is at its limit. Choose with --allow-tool.`);
    if (event.type !== 'call') return;
    const { name, state, result } = event.call;
    if (state === 'running') report(`> ${name} ${brief(event.call.arguments)}`);
    else if (result) report(`< ${name} ${state}: ${brief(result.text)}`);
  }
  return { show, endLine };
}

function brief(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  return line.length > 200 ? `${line.slice(0, 200)}…` : line;
}

/** Asks the person in the terminal to approve a call. Throws `denied` if there is no terminal. */
export function approveInTerminal({ call, input, submits, dialog }: Approval): Promise<boolean> {
  const subject = `${call.name} ${JSON.stringify(input)}`;
  const question =
    dialog === undefined
      ? `Allow ${subject}${submits ? ', and submit the form' : ''}?`
      : `During ${subject}, the page asks ${JSON.stringify(dialog)}. Answer OK?`;
  if (process.stdin.isTTY) return promptYesNo(question);
  // The call's own answer names the flag for a dialog or a form.
  if (dialog === undefined && !submits)
    warn(`${call.name} needs a person's yes, and there is no terminal to ask on. --confirm never allows every call.`);
  throw noApproverError();
}

/** Serializes questions and the lines that are printed between them. */
const terminalQueue = pLimit(1);

/** Waits for open questions, so that no tool's text can stand between a question and its answer. */
function report(line: string): void {
  void terminalQueue(() => printToStderr(line));
}

/** Asks a yes-or-no question in the terminal, one at a time. Without a terminal, the answer is no. */
export function promptYesNo(question: string): Promise<boolean> {
  return terminalQueue(async () => {
    if (!process.stdin.isTTY || process.stdin.readableEnded) return false;
    process.stderr.write(`${escapeControlCharacters(question)} [y/N] `);
    const lines = createInterface({ input: process.stdin, terminal: false });
    const { value = '' } = await lines[Symbol.asyncIterator]().next();
    lines.close();
    return /^\s*y(es)?\s*$/i.test(value);
  });
}
