// The panel's way to the sidecar. The page names a session and never a path; the host knows that session's project.
/** @import { Config } from './config.js' */
/** @import { HostModel } from './model.js' */
/** @import { Sessions } from './sessions.js' */
/** @import { Sidecar } from './sidecar.js' */
/** @import { Host } from './types.js' */
/** @import { Method, Params } from './wire.js' */

import { messageOf } from './sidecar.js'

const MAX_REQUEST_BYTES = 4_000_000
/** @type {Method[]} */
const METHODS = [
  'query_memory',
  'read_code',
  'remember',
  'add_rule',
  'edit_memory_page',
  'index_path',
  'memory_status',
  'session/list',
  'embeddings/fill',
  'panel/overview',
  'panel/note',
  'panel/revise',
  'panel/delete',
  'panel/decline',
  'panel/search',
  'panel/save_page',
  'panel/recalls',
  'panel/learned',
  'panel/sessions',
  'panel/remove_learned',
  'panel/import',
  'panel/undo_import',
  'panel/export',
  'panel/settings',
  'panel/tasks',
]
// The host shows a settings card only for a namespace that it serves. Ours is empty: the values are Postil's own.
const NO_SETTINGS = Object.assign(() => ({}), { toJSON: () => ({ type: 'object', dict: {}, meta: {} }) })

/**
 * @param {Host} ctx
 * @param {Config} config
 * @param {Sidecar} sidecar
 * @param {Sessions} sessions
 * @param {HostModel} model
 */
export function servePanel(ctx, config, sidecar, sessions, model) {
  /** A session's folder never changes. @type {Map<string, string | undefined>} */
  const storedRoots = new Map()

  /** A session that is only being looked at has not been resumed. @param {string} id */
  const rootOf = async (id) => {
    const live = ctx.get('sessions')?.get(id)
    if (!live && !storedRoots.has(id)) {
      for (const header of (await ctx.get('sessionPersistence')?.list()) ?? []) storedRoots.set(header.id, header.cwd)
    }
    const root = live?.header.cwd ?? storedRoots.get(id)
    if (!root) throw new Error('[NO_PROJECT] That session has no project folder. Open a session in a workspace.')
    return root
  }

  /** @param {{session?: unknown, method?: unknown, params?: object}} request The sidecar checks its `params`. */
  const answer = async ({ session: given, method: name, params }) => {
    const session = typeof given === 'string' ? given : ''
    if (name === 'summons') return { all: sessions.summons, last: sessions.find(session)?.lastSummons ?? 0 }
    const method = METHODS.find((allowed) => allowed === name)
    if (!method) throw new Error('[UNKNOWN_METHOD] The panel has no such method. Reload the page.')
    if (Buffer.byteLength(JSON.stringify(params ?? {})) > MAX_REQUEST_BYTES) {
      throw new Error('[OVER_LIMIT] A request may have at most 4,000,000 bytes. Send less.')
    }
    if (method === 'panel/settings') {
      return { ...(await sidecar.demand(method, { ...params, _meta: {} })), fixed_toolset: config.toolset }
    }
    const _meta = { root: await rootOf(session) }
    if (method !== 'panel/tasks') return sidecar.demand(method, { ...params, _meta })
    /** @type {Params<'panel/tasks'>} */
    const change = { ...params, session }
    const board = await sidecar.demand(method, { ...change, _meta })
    const live = ctx.get('sessions')?.get(session)
    if (board.todos && live) sessions.of(live).pushTodos(board.todos)
    if (live && change.action && change.action !== 'list') model.reflect(live)
    return board
  }

  ctx.inject(['connection'], ({ connection }) => {
    connection.rpc.handle(
      '/postil',
      // A refusal travels as a value, since the host allows errors only with codes of its own.
      async (_, request) => ({
        ok: true,
        value: await answer(request ?? {}).then(
          (result) => ({ result }),
          (error) => ({ error: { message: messageOf(error) } }),
        ),
      }),
      { authority: 'loopback' },
    )
  })
  ctx.inject(['settings'], ({ settings }) => void settings.register('postil', NO_SETTINGS))
}
