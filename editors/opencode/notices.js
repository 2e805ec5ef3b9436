// What the user is told. The terminal screen owns standard error, so there a problem is shown as a toast.
/** @import { Client } from './types.js' */
import { isMainThread } from 'node:worker_threads'

const TOAST_MS = 15_000

export class Notices {
  #client
  /** The screen does not listen yet while plugins load. @type {string[] | undefined} */
  #early = []

  /** @param {Client} client */
  constructor(client) {
    this.#client = client
  }

  /** @param {string} text */
  tell = (text) => {
    // Behind the terminal screen, plugins run in a worker.
    if (isMainThread) console.error(`postil: ${text}`)
    this.log(text)
    if (this.#early) this.#early.push(text)
    else this.#toast(text)
  }

  /** @param {string} message For OpenCode's log file. */
  log = (message) => {
    this.#client.app.log({ body: { service: 'postil', level: 'warn', message } }).catch(() => {})
  }

  /** The user has typed something, so the screen is there. */
  showEarly() {
    if (this.#early?.length) this.#toast(this.#early.join('\n'))
    this.#early = undefined
  }

  /** @param {string} message */
  #toast(message) {
    const body = { title: 'Postil', message, variant: 'warning', duration: TOAST_MS }
    this.#client.tui.showToast({ body }).catch(() => {})
  }
}
