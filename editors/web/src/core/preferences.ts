// What a browser keeps for itself: language, theme and the task panel's looks. Its tabs stay in step.

const PREFIX = 'postil.'
const listeners = new Set<() => void>()
/** For a browser that refuses storage. */
const unsaved = new Map<string, string>()

export function preference<T extends string>(name: string, choices: readonly [T, ...T[]]) {
  return {
    choices,
    get: () => choices.find((choice) => choice === read(name)) ?? choices[0],
    set(value: T) {
      try {
        localStorage.setItem(PREFIX + name, value)
      } catch {
        unsaved.set(name, value)
      }
      for (const listener of listeners) listener()
    },
  }
}

export function onPreferenceChange(listener: () => void) {
  listeners.add(listener)
  addEventListener('storage', listener)
  return () => {
    listeners.delete(listener)
    removeEventListener('storage', listener)
  }
}

function read(name: string) {
  try {
    return unsaved.get(name) ?? localStorage.getItem(PREFIX + name)
  } catch {
    return undefined
  }
}
