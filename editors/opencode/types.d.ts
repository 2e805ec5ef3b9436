// The parts of OpenCode's plugin interface that the plugin uses, since it has no dependencies.

export interface Host {
  client: Client
  /** Where OpenCode was started, which may be a subfolder or a worktree. */
  directory: string
}

export interface Client {
  app: { log(request: { body: object }): Promise<unknown> }
  tui: { showToast(request: { body: object }): Promise<unknown> }
  session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> }
  _client: { patch(request: { url: string; body: object }): Promise<{ error?: unknown }> }
}

export interface Message {
  info: { id: string; sessionID: string; role: 'user' | 'assistant'; summary?: unknown }
  parts: Part[]
}

export interface Part {
  id: string
  sessionID: string
  messageID: string
  type: string
  text?: string
  /** Not shown to the user. */
  synthetic?: boolean
  /** Not sent to the model. */
  ignored?: boolean
  metadata?: { postil?: { after?: string; summary: string } }
  url?: string
}

export type Arguments = Record<string, unknown> | undefined
export type ToolResult = { output?: string; metadata?: { exit?: number | null } } | undefined

export interface Tool {
  description: string
  args: object
  execute(
    given: Arguments,
    context: { sessionID: string; abort: AbortSignal; ask(request: object): Promise<void> },
  ): Promise<string>
}

interface InSession {
  sessionID: string
}

interface Event {
  type: string
  properties: InSession & { todos?: { content: string; status: string }[] }
}

type Hook<Input, Output = unknown> = (input: Input, output: Output) => Promise<void>

export interface Hooks {
  config?: Hook<{ mcp?: Record<string, { enabled?: boolean }> }>
  event?: Hook<{ event: Event }>
  dispose?: () => Promise<void>
  tool?: Record<string, Tool>
  'tool.definition'?: Hook<{ toolID: string }, { jsonSchema?: object }>
  'tool.execute.before'?: Hook<InSession & { tool: string }, { args: Arguments }>
  'tool.execute.after'?: Hook<InSession & { tool: string; args: Arguments }, ToolResult>
  'chat.message'?: Hook<InSession, { parts: Part[] }>
  'chat.params'?: Hook<InSession & { agent: string }>
  'experimental.chat.messages.transform'?: Hook<unknown, { messages: Message[] }>
  'experimental.chat.system.transform'?: Hook<Partial<InSession>, { system: string[] }>
  'experimental.session.compacting'?: Hook<InSession>
  'experimental.text.complete'?: Hook<InSession, { text: string }>
}
