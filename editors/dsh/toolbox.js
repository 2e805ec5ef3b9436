// Registers the tools and slash commands that the sidecar declares, and follows a change of toolset.
/** @import { Config } from './config.js' */
/** @import { HostModel } from './model.js' */
/** @import { Sessions } from './sessions.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { Addressed, Agent, Host, Toolbox } from './types.js' */

import { messageOf } from './sidecar.js'

/**
 * @param {Host} ctx
 * @param {Config} config
 * @param {Sidecar} sidecar
 * @param {Sessions} sessions
 * @param {HostModel} model
 * @param {(text: string) => void} tell
 * @returns {(toolbox: Toolbox) => void} To be given the first toolbox.
 */
export function keepToolbox(ctx, config, sidecar, sessions, model, tell) {
  /** What unregisters each tool, by its declaration as JSON: toolsets differ in parameters too.
   * @type {Map<string, (() => void) | undefined>} */
  const registered = new Map()
  let changes = 0

  /** @type {(method: string, params: {[name: string]: unknown}, from: {agent?: Agent, signal?: AbortSignal}) => Promise<string>} */
  const call = async (method, params, { agent, signal }) => {
    // Without a session, the sidecar would take the caller for the user.
    if (!agent) throw new Error('Postil can be called only from a session.')
    const live = sessions.of(agent.session)
    if (method === 'query_memory') await model.expand(agent.session, params?.query, signal)
    // The sidecar checks the model's arguments. Every tool's result has `text`, and these two may have `todos`.
    const name = /** @type {'manage_task' | 'host/command'} */ (method)
    const request = /** @type {Addressed<typeof name>} */ ({ ...params, _meta: live.meta })
    const { text, todos } = await sidecar.demand(name, request, signal)
    if (todos) live.pushTodos(todos)
    if (method === 'manage_task' || (method === 'host/command' && params.name === 'task')) model.reflect(agent.session)
    if (asksForTaskPanel(method, params)) live.lastSummons = ++sessions.summons
    return text
  }
  /** Another plugin may have taken the name. @type {<T>(name: string, register: () => T) => T | undefined} */
  const attempt = (name, register) => {
    try {
      return register()
    } catch (error) {
      tell(`${name} could not be registered: ${messageOf(error)}`)
    }
  }

  /** @param {Toolbox['tools']} tools */
  const offer = (tools) => {
    const offered = new Map(tools.map((tool) => [JSON.stringify(tool), tool]))
    for (const [declaration, unregister] of registered) {
      if (offered.has(declaration)) continue
      unregister?.()
      registered.delete(declaration)
      changes++
    }
    for (const [declaration, { name, description, parameters }] of offered) {
      if (registered.has(declaration)) continue
      const register = () =>
        ctx.tools.register({
          name,
          description,
          parameters,
          output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
          execute: (given, execution) => call(name, given, execution),
        })
      registered.set(declaration, attempt(name, register))
      changes++
    }
  }

  // The host has listed its tools before any listener runs, so after a change it must assemble again.
  ctx.on(
    'system-prompt/assemble',
    async (_, turn, next) => {
      const listed = changes
      const toolbox = turn.agent && !config.toolset && (await sidecar.consult('host/tools', {}, turn.signal))
      if (toolbox) offer(toolbox.tools)
      return (changes !== listed && ctx.get('systemPrompt')?.assemble(turn)) || next()
    },
    { prepend: true },
  )

  return ({ tools, commands }) => {
    offer(tools)
    // Not every profile has commands.
    ctx.inject(['commands'], (scope) => {
      for (const { name, description, hint } of commands) {
        attempt(`/${name}`, () =>
          scope.commands.register({
            name,
            description,
            // Without a hint, a line with arguments is not taken for the command.
            input: { hint: hint || 'no arguments' },
            handler: (typed) =>
              call('host/command', { name, input: typed.rawInput.trim() }, typed).then(
                (text) => ({ kind: 'success', text }),
                (error) => ({ kind: 'error', text: messageOf(error) }),
              ),
          }),
        )
      }
    })
  }
}

/**
 * @param {string} method
 * @param {{name?: unknown, action?: unknown}} params
 */
function asksForTaskPanel(method, { name, action }) {
  return method === 'host/command' ? name === 'task' || name === 'tasks' : method === 'manage_task' && action === 'show'
}
