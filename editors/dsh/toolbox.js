// Registers the tools and slash commands that the sidecar declares.
/** @import { Sessions } from './sessions.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { Agent, Host, Toolbox } from './types.js' */
import { messageOf } from './sidecar.js'

/**
 * @param {Host} ctx
 * @param {Toolbox} toolbox
 * @param {Sidecar} sidecar
 * @param {Sessions} sessions
 * @param {(text: string) => void} tell
 */
export function registerToolbox(ctx, { tools, commands }, sidecar, sessions, tell) {
  /** @type {(method: string, params: object, from: {agent?: Agent, signal?: AbortSignal}) => Promise<string>} */
  const call = async (method, params, { agent, signal }) => {
    // Without a session, the sidecar would take the caller for the user.
    if (!agent) throw new Error('Postil can be called only from a session.')
    const live = sessions.of(agent.session)
    const { text, todos } = await sidecar.demand(method, { ...params, _meta: live.meta }, signal)
    if (todos) live.pushTodos(todos)
    return text
  }

  /** Another plugin may have taken the name. @type {(name: string, register: () => void) => void} */
  const attempt = (name, register) => {
    try {
      register()
    } catch (error) {
      tell(`${name} could not be registered: ${messageOf(error)}`)
    }
  }

  for (const { name, description, parameters } of tools) {
    attempt(name, () =>
      ctx.tools.register({
        name,
        description,
        parameters,
        output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
        execute: (given, execution) => call(name, given, execution),
      }),
    )
  }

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
