/** One `postil serve` for the window, whatever the number of its folders. */

import { type CancellationToken, commands, EventEmitter, type Uri, window } from 'vscode'
import {
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
  State,
} from 'vscode-languageclient/node'
import type { CommandArgument, Method, Params, Result } from './methods'
import { folderOf } from './places'
import { explainMissing, findProgram } from './program'
import { configuredProgram, overrides } from './settings'
import { messageOf, plain, reporting } from './text'

const LINKED = ['addNote', 'editNote', 'confirmNote', 'archiveNote', 'showNote'].map((name) => `postil.${name}`)
const STATES: Partial<Record<State, ServerState>> = { [State.Starting]: 'starting', [State.Running]: 'running' }

type ServerState = 'starting' | 'running' | 'stopped' | 'missing'
/** Commands of the server's that the editor has a better way to carry out. */
type Replacements = Record<string, (argument: CommandArgument) => Promise<unknown>>

export class Server {
  readonly log = window.createOutputChannel('Postil', { log: true })
  state: ServerState = 'starting'
  private readonly changed = new EventEmitter<void>()
  /** The state or a note has changed. */
  readonly onDidChange = this.changed.event
  private client?: LanguageClient
  private turn = Promise.resolve()

  constructor(private readonly replacements: Replacements) {}

  /** Restarts queue up, so that two quick changes of the settings cannot leave two servers. */
  restart(): Promise<void> {
    this.turn = this.turn.then(() => this.stop()).then(() => this.start())
    return this.turn
  }

  async stop(): Promise<void> {
    const client = this.client
    this.client = undefined
    await client?.dispose().catch((error) => this.log.warn(messageOf(error)))
  }

  /** `place` is any file or folder of the project. */
  async call<Name extends Method>(
    method: Name,
    place: Uri,
    params: Params<Name>,
    token?: CancellationToken,
  ): Promise<Result<Name>> {
    const client = await this.ready()
    const rooted = { ...params, _meta: { root: folderOf(place) } }
    return token ? client.sendRequest(method, rooted, token) : client.sendRequest(method, rooted)
  }

  async execute(command: string, argument: CommandArgument): Promise<void> {
    const client = await this.ready()
    await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] })
  }

  async ready(): Promise<LanguageClient> {
    await this.turn
    if (this.client?.isRunning()) return this.client
    throw new Error('The server is not running. Run "Postil: Restart the Server", or see "Postil: Show the Log".')
  }

  private async start(): Promise<void> {
    const configured = configuredProgram()
    const program = findProgram(configured)
    if (!program) {
      this.enter('missing')
      void explainMissing(configured)
      return
    }
    try {
      this.client = this.connect(program)
      await this.client.start()
    } catch (error) {
      this.log.error(messageOf(error))
      this.enter('stopped')
    }
  }

  private connect(command: string): LanguageClient {
    const client = new LanguageClient(
      'postil',
      'Postil',
      { command, args: ['serve'] },
      {
        documentSelector: [{ scheme: 'file' }],
        initializationOptions: { ...overrides(), command_links: true, notify_changes: true },
        markdown: { isTrusted: { enabledCommands: LINKED }, supportHtml: false },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          executeCommand: (name, [argument]) =>
            reporting(() => this.replacements[name]?.(argument) ?? this.execute(name, argument)),
        },
      },
    )
    client.onDidChangeState(({ newState }) => {
      if (client !== this.client) return
      // Set at each start, since the client puts its own handlers back when it restarts a crashed server.
      if (newState === State.Running) this.listen(client)
      this.enter(STATES[newState] ?? 'stopped')
    })
    return client
  }

  private listen(client: LanguageClient): void {
    client.onNotification('postil/notesChanged', () => this.changed.fire())
    client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      if (type === MessageType.Error) void window.showErrorMessage(plain(message))
      else if (type === MessageType.Warning) void window.showWarningMessage(plain(message))
      else void window.showInformationMessage(plain(message))
    })
  }

  private enter(state: ServerState): void {
    this.state = state
    void commands.executeCommand('setContext', 'postil.state', state)
    this.changed.fire()
  }
}
