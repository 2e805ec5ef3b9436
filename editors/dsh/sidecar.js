// Keeps one sidecar running, and keeps its failures away from the turn. OpenCode's plugin uses it too.
/** @import { Config } from './config.js' */
/** @import { launcher } from './launch.js' */
/** @import { Addressed, Toolbox } from './types.js' */
/** @import { Method, Result } from './wire.js' */
import { Connection, Refusal, Timeout } from './connection.js'

const FIRST_PAUSE_MS = 500
const LONGEST_PAUSE_MS = 60_000
const RECOVERED_AFTER_MS = 60_000
const HANDSHAKE_SECONDS = 60
const TIMEOUTS_BEFORE_RESTART = 2
const MAX_BACKLOG = 1000
const HARNESS_ADVICE = 'If this lasts, run `postil doctor` and `postil setup dsh`.'

export class Sidecar {
  /** The host's name in `postil setup`, under which `postil doctor` reports its last hook. */
  host = 'dsh'
  #launcher
  #config
  #tell
  #advice
  #log
  /** @type {Connection | undefined} */
  #connection
  /** Set from the spawn until the process ends. It never rejects. @type {Promise<void> | undefined} */
  #handshake
  /** @type {number | undefined} */
  #readySince
  /** @type {((toolbox: Toolbox) => void) | undefined} */
  #onFirstReady
  /** Notifications sent while it was down. @type {[method: string, params: object][]} */
  #backlog = []
  /** @type {NodeJS.Timeout | undefined} */
  #restart
  #pauseMs = FIRST_PAUSE_MS
  #timeouts = 0
  #trouble = 'is not running'
  /** @type {Set<string>} */
  #told = new Set()
  #stopped = false

  /**
   * @param {ReturnType<typeof launcher>} launch
   * @param {Config} config
   * @param {(text: string) => void} tell
   * @param {string} advice What the user can do about an outage.
   * @param {(text: string) => void} log Takes the sidecar's standard error.
   */
  constructor(launch, config, tell, advice = HARNESS_ADVICE, log = (text) => process.stderr.write(text)) {
    this.#launcher = launch
    this.#config = config
    this.#tell = tell
    this.#advice = advice
    this.#log = log
  }

  /** @param {(toolbox: Toolbox) => void} onFirstReady Called whenever that is, even after this has returned. */
  async start(onFirstReady) {
    this.#onFirstReady = onFirstReady
    await this.waitUntilReady()
  }

  async stop() {
    this.#stopped = true
    clearTimeout(this.#restart)
    await this.#connection?.close()
  }

  /**
   * @template {Method} M
   * @param {M} method
   * @param {Addressed<M>} params
   */
  notify(method, params) {
    if (this.#readySince) this.#connection?.notify(method, params)
    else if (this.#backlog.push([method, params]) > MAX_BACKLOG) this.#backlog.shift()
  }

  /**
   * A request that the turn can do without. It waits for no restart, and gives undefined on any failure.
   * @template {Method} M
   * @param {M} method
   * @param {Addressed<M>} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<Result<M> | undefined>}
   */
  async consult(method, params, signal) {
    const connection = this.#connection
    if (!connection || !this.#readySince) return undefined
    try {
      const result = await connection.request(method, params, this.#config.contextSeconds, signal)
      this.#timeouts = 0
      return result
    } catch (error) {
      if (error instanceof Refusal) {
        this.#timeouts = 0
        this.#tellOnce(error.message, error.message)
      } else if (error instanceof Timeout) {
        this.#report(error.message)
        if (++this.#timeouts >= TIMEOUTS_BEFORE_RESTART) connection.abandon(error)
      }
      return undefined
    }
  }

  /**
   * A request that the model or the user made. It starts a stopped sidecar at once, and throws what they should read.
   * @template {Method} M
   * @param {M} method
   * @param {Addressed<M>} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<Result<M>>}
   */
  async demand(method, params, signal) {
    await this.waitUntilReady()
    if (!this.#connection || !this.#readySince) {
      throw new Error(`[UNAVAILABLE] Postil ${this.#trouble}. Nothing was done; go on without it for now.`)
    }
    try {
      return await this.#connection.request(method, params, this.#config.toolSeconds, signal)
    } catch (error) {
      if (error instanceof Refusal) throw error
      throw new Error(`[UNAVAILABLE] Postil ${messageOf(error)}. The call may or may not have taken effect.`)
    }
  }

  /** Starts a stopped sidecar at once, and waits at most `startSeconds`. */
  async waitUntilReady() {
    if (this.#readySince) return
    const seconds = this.#config.startSeconds
    let timer
    const deadline = new Promise((resolve) => {
      timer = setTimeout(() => resolve(this.#report(`did not start in ${seconds} s`)), seconds * 1000)
    })
    await Promise.race([this.#launch(), deadline])
    clearTimeout(timer)
  }

  #launch() {
    clearTimeout(this.#restart)
    if (!this.#stopped) this.#handshake ??= this.#connect()
    return this.#handshake
  }

  async #connect() {
    let lastWords = ''
    /** @type {Connection} */
    let connection
    try {
      connection = new Connection(this.#launcher.spawn(), (text) => {
        // A sidecar that cannot start would print the same trace at every attempt.
        if (this.#readySince) this.#log(text)
        else lastWords = text.trim().split('\n').at(-1) || lastWords
      })
    } catch (error) {
      await undefined // `#launch` must store this attempt before it is cleared.
      return this.#lost(`could not be started (${messageOf(error)})`)
    }
    this.#connection = connection
    connection.ended.then(({ message }) => this.#lost(lastWords ? `${message}: ${lastWords}` : message))
    try {
      const seconds = Math.max(HANDSHAKE_SECONDS, this.#config.startSeconds)
      const hello = { processId: process.pid, rootUri: null, clientInfo: { name: this.host }, capabilities: {} }
      const { serverInfo } = await connection.request('initialize', hello, seconds)
      connection.notify('initialized', {})
      const toolbox = await connection.request('host/tools', { toolset: this.#config.toolset }, seconds)
      if (this.#stopped) return
      lastWords = ''
      this.#readySince = Date.now()
      for (const [method, params] of this.#backlog.splice(0)) connection.notify(method, params)
      if (this.#onFirstReady) this.#launcher.checkVersion(serverInfo?.version)
      this.#onFirstReady?.(toolbox)
      this.#onFirstReady = undefined
    } catch (error) {
      connection.abandon(new Error(error instanceof Refusal ? `refused to start: ${error.message}` : messageOf(error)))
    }
  }

  /** @param {string} trouble */
  #lost(trouble) {
    // Only a long healthy run ends an outage, so a crash loop is told of once and slows down.
    if (this.#readySince && Date.now() - this.#readySince > RECOVERED_AFTER_MS) {
      this.#pauseMs = FIRST_PAUSE_MS
      if (this.#timeouts === 0) this.#told.clear()
    }
    this.#connection = this.#handshake = this.#readySince = undefined
    this.#timeouts = 0
    if (this.#stopped) return
    this.#report(trouble)
    this.#restart = setTimeout(() => this.#launch(), this.#pauseMs).unref()
    this.#pauseMs = Math.min(this.#pauseMs * 2, LONGEST_PAUSE_MS)
  }

  /** @param {string} trouble */
  #report(trouble) {
    this.#trouble = trouble
    const advice = `Work goes on without it until it is back. ${this.#advice}`
    this.#tellOnce('outage', `the server ${trouble.replace(/\.$/, '')}. ${advice}`)
  }

  /**
   * @param {string} subject
   * @param {string} text
   */
  #tellOnce(subject, text) {
    if (!this.#told.has(subject)) this.#tell(text)
    this.#told.add(subject)
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error)
}
