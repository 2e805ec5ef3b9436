// State that outlives its view and a reload, until the browser's tab is closed. A host takes even the whole panel down
// when its own tab is left.

import { type StateUpdater, useState } from 'preact/hooks'

const PREFIX = 'postil.kept.'
const kept = new Map<string, unknown>()

export function useKept<T>(key: string, initial: T) {
  const latest = () => (kept.has(key) ? kept.get(key) : (restore(key) ?? initial)) as T
  const [value, setValue] = useState(latest)
  // It is kept at once, since a save may end after its view has gone.
  const keep = (next: StateUpdater<T>) => {
    kept.set(key, next instanceof Function ? next(latest()) : next)
    setValue(latest)
    try {
      sessionStorage.setItem(PREFIX + key, JSON.stringify(latest() ?? null))
    } catch {
      // Where storage is refused, it lasts until a reload.
    }
  }
  return [value, keep] as const
}

function restore(key: string): unknown {
  try {
    return JSON.parse(sessionStorage.getItem(PREFIX + key) ?? 'null')
  } catch {
    return undefined
  }
}
