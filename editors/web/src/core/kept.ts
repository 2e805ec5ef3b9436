// State that outlives its view, until the page is left. A host takes even the whole panel down when its tab is left.

import { type StateUpdater, useState } from 'preact/hooks'

const kept = new Map<string, unknown>()

export function useKept<T>(key: string, initial: T) {
  const latest = () => (kept.has(key) ? (kept.get(key) as T) : initial)
  const [value, setValue] = useState(latest)
  // It is kept at once, since a save may end after its view has gone.
  const keep = (next: StateUpdater<T>) => {
    kept.set(key, next instanceof Function ? next(latest()) : next)
    setValue(latest)
  }
  return [value, keep] as const
}
