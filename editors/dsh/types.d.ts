// The parts of the harness that the plugin uses, since a linked plugin cannot import the host's types, and short names
// for the sidecar's, which are generated.

import type { Meta, Method, Params, Result } from './wire.js'

/** A method's parameters, with the `_meta` that names the caller. */
export type Addressed<M extends Method> = Params<M> & { _meta?: Meta }
export type Toolbox = Result<'host/tools'>
export type Prompt = Result<'host/prompts'>['prompts'][number]
export type Utterance = NonNullable<Params<'host/prompts'>['history']>[number]
export type Call = NonNullable<Params<'session/context'>['calls']>[number]
export type Outcome = Pick<Call, 'failed' | 'output'>
export type Todo = Params<'session/todos'>['todos'][number]

export interface Session {
  id: string
  header: { cwd?: string; origin?: string; delegationDepth?: number; parentSession?: string; agentPreset?: string }
  events?: readonly SessionEvent[]
  requestHeader?(): { system?: string; config?: { provider?: string; model?: string } } | undefined
  append(type: 'todo/write', data: { todos: Todo[] }): void
}

export interface Message {
  id: string
  role: 'user'
  content: Block[]
  source?: { kind: string }
}

interface Block {
  type: string
  text?: string
  content?: Block[]
}

export interface Agent {
  session: Session
}

export interface Execution {
  name: string
  arguments?: { [key: string]: unknown; view_range?: unknown[] } | null
  agent?: Agent
  signal?: AbortSignal
}

export interface ToolResult {
  error?: { info?: { code?: string } }
  /** As a shell tool gives it. A command in the background has none of these fields. */
  value?: string | ShellValue
}

interface ShellValue {
  exitCode?: number | null
  timedOut?: boolean
  aborted?: boolean
  stdout?: { text: string }
  stderr?: { text: string }
  sandbox?: { denied?: boolean; runnerFailed?: boolean }
}

export interface Host {
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): void
  effect(setUp: () => () => Promise<void>): void
  inject(services: ['commands'], use: (scope: { commands: { register(command: Command): void } }) => void): void
  inject(services: ['connection'], use: (scope: { connection: { rpc: Channels } }) => void): void
  inject(
    services: ['settings'],
    use: (scope: { settings: { register(name: string, schema: object): void } }) => void,
  ): void
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  tools: { register(tool: Tool): () => void }
}

interface Services {
  llm: { stream(request: object): AsyncIterable<Chunk> }
  sessions: { get(id: string): Session | undefined }
  sessionPersistence: { list(): Promise<{ id: string; cwd?: string }[]> }
  systemPrompt: { assemble(turn: Partial<Turn>): Promise<Assembly> }
}

interface Chunk {
  type: string
  text?: string
  reason?: { failure?: { code: string; message: string } }
}

interface Channels {
  handle(
    channel: string,
    answer: (endpoint: string, payload: unknown) => Promise<{ ok: true; value: object }>,
    options: { authority: 'loopback' },
  ): void
}

interface SessionEvent {
  type: string
  data: Partial<Message> & {
    todos?: Todo[]
    agentPreset?: string
    message?: Message
    name?: string
    arguments?: string
  }
}

interface Assembly {
  sections: { name: string; text: string }[]
  variables: Record<string, string>
}

interface Turn {
  agent: Agent
  turn: number
  signal?: AbortSignal
}

type StepDecision = { kind: 'enter'; messages: Message[] } | { kind: 'reject' }
type CallDecision = { kind: 'allow' | 'ask' } | { kind: 'deny'; reason: string }
type Next<Value> = () => Promise<Value>

interface Events {
  'agent/session-start'(event: { agent: Agent }): void
  'agent/pre-step'(step: Turn & { messages: Message[] }, next: Next<StepDecision>): Promise<StepDecision>
  'agent/turn-stopping'(turn: Turn): Promise<void>
  'fs/observed'(
    target: { displayPath: string },
    observation: { kind: 'present' | 'absent' },
    execution?: Execution,
  ): void
  'session/disposed'(session: Session): void
  'session/event'(session: Session, event: SessionEvent): void
  'system-prompt/assemble'(assembly: Assembly, turn: Partial<Turn>, next: Next<Assembly>): Promise<Assembly>
  'tools/pre-execute'(execution: Execution, next: Next<CallDecision>): Promise<CallDecision>
  'tools/execute'(execution: Execution, next: Next<unknown>): Promise<unknown>
  'tools/result'(execution: Execution, result: ToolResult): void
}

interface Tool {
  name: string
  description: string
  parameters: object
  output: { schema: object; render(given: object, value: string): Message['content'] }
  execute(given: { [name: string]: unknown }, execution: Execution): Promise<string>
}

interface Command {
  name: string
  description: string
  input: { hint: string }
  handler(typed: { agent: Agent; rawInput: string; signal?: AbortSignal }): Promise<{ kind: string; text: string }>
}
