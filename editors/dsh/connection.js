// JSON-RPC with LSP framing, to one child process.
/** @import { ChildProcessWithoutNullStreams } from 'node:child_process' */

const MAX_HEADER_BYTES = 1024
const EXIT_MS = 3000 // The host cuts a disposer off after about four seconds.

/** The sidecar's own answer. Its message says what to do next. */
export class Refusal extends Error {}
export class Timeout extends Error {}

export class Connection {
  #child
  #lastId = 0
  #unread = Buffer.alloc(0)
  /** @type {Map<number, (error?: Error, result?: unknown) => void>} */
  #waiting = new Map()
  /** @type {Error | undefined} */
  #failure
  /** @type {(failure: Error) => void} */
  #announceEnd = () => {}
  /** Resolves with the cause, once nothing more will be answered. @type {Promise<Error>} */
  ended = new Promise((resolve) => {
    this.#announceEnd = resolve
  })

  /**
   * @param {ChildProcessWithoutNullStreams} child
   * @param {(text: string) => void} log
   */
  constructor(child, log) {
    this.#child = child
    child.on('error', (error) => this.abandon(new Error(`could not be started (${error.message})`)))
    child.on('exit', (status, signal) => this.abandon(new Error(`exited (${signal ?? `status ${status}`})`)))
    child.stdin.on('error', () => {}) // The exit tells more than the broken pipe.
    child.stderr.setEncoding('utf8').on('data', log)
    child.stdout.on('data', (chunk) => {
      try {
        this.#read(chunk)
      } catch {
        this.abandon(new Error('sent something that is not JSON-RPC'))
      }
    })
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {number} seconds
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  request(method, params, seconds, signal) {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure
      signal?.throwIfAborted()
      const id = ++this.#lastId
      /** @param {Error} reason */
      const cancel = (reason) => {
        this.notify('$/cancelRequest', { id })
        this.#waiting.get(id)?.(reason)
      }
      const abort = () => cancel(new Error('was interrupted'))
      const timer = setTimeout(() => cancel(new Timeout(`did not answer ${method} in ${seconds} s`)), seconds * 1000)
      signal?.addEventListener('abort', abort)
      this.#waiting.set(id, (error, result) => {
        this.#waiting.delete(id)
        clearTimeout(timer)
        signal?.removeEventListener('abort', abort)
        if (error) reject(error)
        else resolve(result)
      })
      this.#send({ id, method, params })
    })
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  notify(method, params) {
    this.#send({ method, params })
  }

  /** The sidecar finishes what it was sent, and exits at the end of its input. */
  async close() {
    this.#child.stdin.end()
    const timer = setTimeout(() => this.abandon(new Error('did not exit')), EXIT_MS)
    await this.ended
    clearTimeout(timer)
  }

  /** @param {Error} failure */
  abandon(failure) {
    if (this.#failure) return
    this.#failure = failure
    this.#kill()
    // An open pipe would keep the host from exiting.
    for (const pipe of this.#child.stdio) pipe?.destroy()
    for (const settle of this.#waiting.values()) settle(failure)
    this.#announceEnd(failure)
  }

  /** The command may be a wrapper script, so its whole group goes. Windows has no groups. */
  #kill() {
    const { pid, exitCode, signalCode } = this.#child
    if (pid === undefined || exitCode !== null || signalCode !== null) return
    try {
      process.kill(-pid, 'SIGKILL')
    } catch {
      this.#child.kill('SIGKILL')
    }
  }

  /** @param {object} message */
  #send(message) {
    if (!this.#child.stdin.writable) return
    const body = JSON.stringify({ jsonrpc: '2.0', ...message })
    this.#child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`)
  }

  /** @param {Buffer} chunk */
  #read(chunk) {
    this.#unread = Buffer.concat([this.#unread, chunk])
    for (;;) {
      const start = this.#unread.subarray(0, MAX_HEADER_BYTES).indexOf('\r\n\r\n') + 4
      if (start < 4 && this.#unread.length < MAX_HEADER_BYTES) return
      const length = /content-length: *(\d+)/i.exec(this.#unread.toString('latin1', 0, start))
      if (!length) throw new Error('no header')
      const end = start + Number(length[1])
      if (this.#unread.length < end) return
      const { id, method, error, result } = JSON.parse(this.#unread.toString('utf8', start, end))
      this.#unread = this.#unread.subarray(end)
      if (method === undefined) this.#waiting.get(id)?.(error ? new Refusal(error.message) : undefined, result)
      else if (id !== undefined) this.#send({ id, result: null })
    }
  }
}
