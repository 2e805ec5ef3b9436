/** A quick pick that asks Postil as you type. */

import { CancellationTokenSource, ProgressLocation, type QuickPickItem, type Uri, window } from 'vscode'
import { doubtOf, type Hit } from './methods'
import { openHit } from './opening'
import { choosePlace } from './places'
import type { Server } from './server'
import { messageOf, plain, reporting } from './text'

const PAUSE_MS = 120
const LIMIT = 20

interface Item extends QuickPickItem {
  hit?: Hit
}

const INDEX_ALL: Item = { label: '$(database) Index the whole project', description: 'Some files were not searched' }

export async function search(server: Server, query = '', chosen?: Uri): Promise<void> {
  await server.ready()
  const place = chosen ?? (await choosePlace())
  if (!place) return
  const pick = window.createQuickPick<Item>()
  // Postil has ranked the hits. VS Code honours this property, but leaves it out of its stable types.
  Object.assign(pick, { sortByLabel: false, value: query, placeholder: 'Search notes, symbols and documents' })
  let asking = new CancellationTokenSource()

  const ask = async () => {
    asking.cancel()
    asking = new CancellationTokenSource()
    const { token } = asking
    pick.busy = true
    await new Promise((resume) => setTimeout(resume, PAUSE_MS))
    if (token.isCancellationRequested) return
    const items = await server.call('query_memory', place, { query: pick.value, limit: LIMIT }, token).then(
      ({ hits, partial }) => [...hits.map(itemOf), ...(partial ? [INDEX_ALL] : [])],
      (error) => [{ label: `$(error) ${plain(messageOf(error))}` }],
    )
    if (token.isCancellationRequested) return
    // A hit need not contain the words typed, and the quick pick would hide it.
    pick.items = items.map((item) => ({ ...item, alwaysShow: true }))
    pick.busy = false
  }

  pick.onDidChangeValue(ask)
  pick.onDidAccept(() => {
    const [item] = pick.selectedItems
    const typed = pick.value
    if (!item) return
    pick.hide()
    void reporting(async () => {
      if (item.hit) return openHit(server, place, item.hit)
      if (item.label !== INDEX_ALL.label) return
      await indexAll(server, place)
      await search(server, typed, place)
    })
  })
  pick.onDidHide(() => {
    asking.cancel()
    pick.dispose()
  })
  pick.show()
  await ask()
}

function itemOf(hit: Hit): Item {
  const item = (icon: string, label: string, description: string, detail = '') => ({
    hit,
    label: `$(${icon}) ${plain(label)}`,
    description: plain(description),
    detail: plain(detail.replace(/\s+/g, ' ').slice(0, 200)),
  })
  switch (hit.type) {
    case 'note':
      return item(doubtOf(hit) ? 'warning' : 'note', hit.title, `${hit.kind} by ${hit.author}`, hit.body)
    case 'symbol':
      return item('symbol-method', hit.qualified_name, hit.citation, hit.signature)
    case 'doc':
    case 'page':
      return item('book', hit.title, hit.citation, hit.summary)
    case 'code':
      return item('code', hit.title, hit.citation)
    case 'task':
      return item('checklist', hit.title, 'task')
    case 'session':
      return item('history', hit.title, 'session')
    case 'commit':
      return item('git-commit', hit.title, 'commit', hit.body)
  }
}

async function indexAll(server: Server, place: Uri): Promise<void> {
  const options = {
    location: ProgressLocation.Notification,
    title: 'Postil is indexing the project',
    cancellable: true,
  }
  await window.withProgress(options, (_, token) =>
    server.call('index_path', place, { path: '.' }, token).catch((error) => {
      if (!token.isCancellationRequested) throw error
    }),
  )
}
