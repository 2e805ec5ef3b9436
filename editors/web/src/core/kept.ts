// State that outlives its view, until the page is left. A host takes even the whole panel down when its tab is left.

import { useLayoutEffect, useState } from 'preact/hooks'

const kept = new Map<string, unknown>()

export function useKept<T>(key: string, initial: T) {
  const state = useState(kept.has(key) ? (kept.get(key) as T) : initial)
  useLayoutEffect(() => void kept.set(key, state[0]), [key, state[0]])
  return state
}
