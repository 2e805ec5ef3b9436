// Offers the tools that the sidecar declares, under the names that they would have over MCP.
/** @import { Sidecar } from '../dsh/sidecar.js' */
/** @import { Toolbox } from '../dsh/types.js' */
/** @import { Sessions } from './sessions.js' */
/** @import { Hooks, Tool } from './types.js' */
import { TOOL_PREFIX } from './calls.js'

/**
 * @param {Toolbox} toolbox
 * @param {Sidecar} sidecar
 * @param {Sessions} sessions
 * @returns {Hooks}
 */
export function offerTools({ tools }, sidecar, sessions) {
  /** @type {(name: string) => Tool['execute']} */
  const executor = (name) => async (given, context) => {
    // OpenCode applies the user's `permission` settings to a plugin's tool only if the tool asks.
    await context.ask({ permission: TOOL_PREFIX + name, patterns: ['*'], always: ['*'], metadata: {} })
    const live = await sessions.of(context.sessionID)
    // The sidecar checks the model's arguments. Every tool's result has `text`.
    const method = /** @type {'query_memory'} */ (name)
    const { text } = await sidecar.demand(method, { ...given, _meta: live.meta }, context.abort)
    return text
  }

  return {
    tool: Object.fromEntries(
      tools.map(({ name, description }) => [TOOL_PREFIX + name, { description, args: {}, execute: executor(name) }]),
    ),

    // Without Zod, `args` can declare no optional parameter. So the schema is given here.
    async 'tool.definition'({ toolID }, definition) {
      const tool = tools.find(({ name }) => TOOL_PREFIX + name === toolID)
      if (tool) definition.jsonSchema = structuredClone(tool.parameters)
    },
  }
}
