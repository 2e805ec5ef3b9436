// Keeps what Postil has told the model in OpenCode's own history, so that a resumed session still has it.
//
// OpenCode has no message for text between two steps. So each text is stored as a hidden part of the latest user
// message, which names the message that it follows, and is put in that place whenever a request is built.
/** @import { Client, Message, Part } from './types.js' */
import { randomBytes } from 'node:crypto'

export class History {
  #client

  /** @param {Client} client */
  constructor(client) {
    this.#client = client
  }

  /**
   * Adds a text after the last message. Resolves to whether OpenCode has stored it for later steps.
   * @param {Message[]} messages
   * @param {string} text
   */
  append(messages, text) {
    const index = messages.findLastIndex(({ info }) => info.role === 'user')
    const { info, parts } = messages[index]
    const metadata = { postil: { after: messages.at(-1)?.info.id, summary: summaryOf(messages) } }
    const part = { ...newPart(info.sessionID, info.id), type: 'text', text, synthetic: true, ignored: true, metadata }
    messages[index] = { info, parts: [...parts, part] }
    return this.#store(part)
  }

  /**
   * Puts each stored text in its place. Those from before a compaction stay hidden, since the sidecar sends them anew.
   * @param {Message[]} messages
   */
  reveal(messages) {
    const summary = summaryOf(messages)
    const stored = messages.flatMap(({ info, parts }) =>
      parts.filter((part) => part.metadata?.postil?.summary === summary).map((part) => ({ owner: info, part })),
    )
    const revealed = messages.flatMap((message) => {
      const following = stored.filter(({ part }) => part.metadata?.postil?.after === message.info.id)
      if (following.length === 0) return [message]
      const parts = following.map(({ part }) => ({ ...part, ignored: false, metadata: undefined }))
      if (message.info.role === 'user') return [{ ...message, parts: [...message.parts, ...parts] }]
      return [message, { info: { ...following[0].owner, id: `${message.info.id}-postil` }, parts }]
    })
    messages.splice(0, messages.length, ...revealed)
  }

  /**
   * The server has this route, but the client that plugins get has no method for it.
   * @param {Part} part
   */
  async #store(part) {
    const url = `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`
    try {
      return !(await this.#client._client.patch({ url, body: part })).error
    } catch {
      return false // An exception in a hook would end the turn.
    }
  }
}

/**
 * The id of the latest compaction's summary, or nothing.
 * @param {Message[]} messages
 */
function summaryOf(messages) {
  return messages.findLast(({ info }) => info.summary === true)?.info.id ?? ''
}

/**
 * A message's parts are sorted by id, and the `z` puts ours after OpenCode's.
 * @param {string} sessionID
 * @param {string} messageID
 */
function newPart(sessionID, messageID) {
  return { id: `prt_z${Date.now().toString(16)}${randomBytes(7).toString('hex')}`, sessionID, messageID }
}
